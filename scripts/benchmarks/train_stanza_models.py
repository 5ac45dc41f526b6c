"""Train Stanza models offline into a folder that `parser=stanza parser.path=FOLDER` loads.

    python scripts/benchmarks/train_stanza_models.py TREEBANK.conllu FOLDER

They are for tests and timing: a few steps of training make working models, not accurate ones.
"""

import json
import sys
from pathlib import Path

_TINY = {
    "pos": "--hidden_dim 32 --deep_biaff_hidden_dim 32 --composite_deep_biaff_hidden_dim 8 "
    "--num_layers 1 --no_char --lr 0.02 --word_cutoff 1",
    "depparse": "--hidden_dim 32 --deep_biaff_hidden_dim 32 --num_layers 1 --no_char "
    "--optim adam --lr 0.02 --word_cutoff 1",
    "lemma": "--hidden_dim 16 --emb_dim 8 --pos_dim 8",
}


def train_stanza_models(treebank: Path, folder: Path, steps: int = 40, tiny: bool = True) -> None:
    """Without `tiny` the layers have Stanza's default sizes, less its pretrained inputs."""
    from stanza.models import lemmatizer, parser, tagger

    stepped = f"--lang fa --no_pretrain --max_steps {steps} --eval_interval {steps} --dropout 0"
    trainers = {
        "pos": (tagger, f"{stepped} --no_second_optim"),
        "depparse": (parser, f"{stepped} --no_second_optim --no_checkpoint"),
        "lemma": (lemmatizer, "--num_epoch 1"),
    }
    for name, (trainer, options) in trainers.items():
        target = folder / "fa" / name
        target.mkdir(parents=True, exist_ok=True)
        files = ["--train_file", str(treebank), "--eval_file", str(treebank)]
        files += ["--save_dir", str(target), "--save_name", "local.pt"]
        size = _TINY[name] if tiny else ""
        trainer.main([*files, *f"--shorthand fa_local {options} {size}".split()])
    processors = ["tokenize", *trainers]
    resources = {name: {"local": {}} for name in processors}
    packages = {"default": dict.fromkeys(processors, "local")}
    language = {"lang_name": "Persian", "packages": packages, **resources}
    (folder / "resources.json").write_text(json.dumps({"fa": language}), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    train_stanza_models(Path(sys.argv[1]), Path(sys.argv[2]))
