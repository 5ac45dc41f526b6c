"""The alphabet of `xlsr53_fa`: no half-space, two kafs, three yehs, vowel marks and stray Latin."""

import json
from pathlib import Path

import numpy as np
import pytest

from persenrich.text import ZWNJ, normalize

LABELS = [
    *("<pad>", "<s>", "</s>", "<unk>", "|"),
    *"\u066cو\u0640ئلجکR\u0650ع\u064eمض-IFذنژAشثYدر\u0651أقبحظپتخغطكيEĀ؛یچهMفآزصسگN",
    *"\u064fTSŠ\u0654Bء\u064bاى",
]


@pytest.mark.parametrize("half_space", ["", "|"])
@pytest.mark.parametrize("decoder", ["pyctcdecode", "fast"])
def test_its_spellings_are_decoded_as_ours(cli, decoder, half_space):
    sentence = normalize(Path("formal.txt").read_text("utf-8").splitlines()[0]) + " می\u200cکند"
    heard = sentence.replace(" ", "\u0650|").replace(ZWNJ, half_space)
    heard = heard.replace("ی", "ي").replace("ک", "ك")
    columns = [column for letter in heard for column in (LABELS.index(letter), 0)]
    Path("heard").mkdir()
    Path("heard/labels.json").write_text(json.dumps(LABELS))
    np.save("heard/clip.npy", np.eye(len(LABELS), dtype=np.float32)[columns] * 25)
    Path("clip.jsonl").write_text('{"audio_filepath": "clip.wav"}')
    cli(
        "transcribe audio=clip.jsonl corpus=formal.txt lm=baseline out=said.jsonl",
        f"acoustic=emissions acoustic.path=heard decoder={decoder}",
    )
    said = json.loads(Path("said.jsonl").read_text("utf-8"))["pred_text"]
    assert len(LABELS) == 67
    assert normalize(said) == sentence
