import json
from pathlib import Path

import numpy as np


def test_commands_restore_an_ayn_that_was_hardly_heard(cli):
    labels = ["", " ", *"شعرنوب"]
    Path("faint").mkdir()
    Path("faint/labels.json").write_text(json.dumps(labels))
    columns = [labels.index(each) for each in ["ش", "", "ر", " ", "ن", "و"]]
    heard = np.eye(len(labels))[columns] + 1e-12
    heard[1, labels.index("ع")] = 2e-4
    np.save("faint/clip.wav.npy", np.log(heard))
    Path("clip.jsonl").write_text('{"audio_filepath": "clip.wav"}\n')
    Path("poems.txt").write_text("شعر نو\nشعر بنو\nبرو شعر نو\n" * 5, "utf-8")
    command = "transcribe audio=clip.jsonl corpus=poems.txt lm=baseline decoder=fast"
    settings = "acoustic=emissions acoustic.path=faint decoder.alpha=1"
    assert "شعر نو" in cli(command, settings).out
    assert "شر نو" in cli(command, settings, "decoder.exact=true").out
