import json

import numpy as np
import pytest
import soundfile

from asr.data import Utterance

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

LETTERS = ["<pad>", "<s>", "</s>", "<unk>", "|", "ا", "ب", "م", "ی", "\u200c"]
SMALL = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 64,
}
WAVEFORM = {"conv_dim": [16] * 7, "num_conv_pos_embeddings": 16, "num_conv_pos_embedding_groups": 2}


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """Saves a random CTC model of any architecture as `save_pretrained` does."""

    def build(kind="wav2vec2", letters=LETTERS, pad="<pad>", **options):
        folder = tmp_path_factory.mktemp(kind)
        vocabulary = {letter: index for index, letter in enumerate(letters)}
        (folder / "vocab.json").write_text(json.dumps(vocabulary))
        tokenizer = transformers.Wav2Vec2CTCTokenizer(str(folder / "vocab.json"), pad_token=pad)
        if kind == "wav2vec2-bert":
            extractor = transformers.SeamlessM4TFeatureExtractor()
            transformers.Wav2Vec2BertProcessor(extractor, tokenizer).save_pretrained(folder)
        else:
            options = WAVEFORM | options
            transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
            tokenizer.save_pretrained(folder)
        config = transformers.AutoConfig.for_model(
            kind, vocab_size=len(letters), pad_token_id=letters.index(pad), **SMALL, **options
        )
        torch.manual_seed(0)
        transformers.AutoModelForCTC.from_config(config).save_pretrained(folder)
        return folder

    return build


@pytest.fixture
def clips(tmp_path):
    """Writes one clip of noise for each length given."""

    def write(*lengths):
        utterances = []
        for number, seconds in enumerate(lengths):
            path = tmp_path / f"{number}.wav"
            noise = np.random.default_rng(number).normal(0, 0.1, round(seconds * 16000))
            soundfile.write(path, noise, 16000)
            utterances.append(Utterance(path.name, path))
        return utterances

    return write
