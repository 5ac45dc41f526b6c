"""A trained model, and its file."""

import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from asr.errors import InputError
from asr.io.files import PathLike, open_file
from asr.io.outputs import atomic_path
from persenrich.syntax.models.features import Bags
from persenrich.syntax.models.network import Weights

SHIPPED_MODEL = Path(__file__).parents[1] / "data" / "builtin.npz"
EZAFE_SUFFIX = ",e"
FORMAL, INFORMAL = 0, 1  # the conventions that a model parses in

_FORMAT = "persenrich-syntax-1"
_NAMES = ("features", "tags", "chunks", "relations", "analyses", "words")
_BYTE_RANGE = 127


@dataclass
class Model:
    """The network's weights and the names of its inputs and labels, in the order of its rows."""

    weights: Weights
    features: list[str]
    tags: list[str]  # such as NOUN and NOUN,e
    chunks: list[str]
    relations: list[str]
    analyses: dict[str, str]
    words: list[str]  # common enough for their features to be stored, which spares finding them
    bags: Bags

    def save(self, path: PathLike) -> None:
        """Write an npz file. The feature table, which is most of it, takes a byte a number."""
        names = {name: getattr(self, name) for name in _NAMES}
        header = json.dumps({"format": _FORMAT, **names}, ensure_ascii=False).encode()
        table = self.weights["features"]
        scales = np.maximum(np.abs(table).max(axis=1, keepdims=True), 1e-6) / _BYTE_RANGE
        arrays = {name: array.astype(np.float16) for name, array in self.weights.items()}
        arrays |= {"features": np.rint(table / scales).astype(np.int8), "scales": scales}
        arrays |= {
            f"bag_{name}": array.astype(np.min_scalar_type(array.max(initial=0)))
            for name, array in self.bags._asdict().items()
        }
        with atomic_path(path) as scratch, scratch.open("wb") as stream:
            np.savez(stream, header=np.frombuffer(zlib.compress(header), np.uint8), **arrays)

    @classmethod
    def load(cls, path: PathLike) -> "Model":
        try:
            with open_file(path) as stream, np.load(stream) as archive:
                header = json.loads(zlib.decompress(archive["header"].tobytes()))
                if (found := header.pop("format")) != _FORMAT:
                    raise InputError(f"{path}: format {found}, not {_FORMAT}; train it again")
                arrays = dict(archive)
            del arrays["header"]
            bags = Bags(*(arrays.pop(f"bag_{name}").astype(np.int64) for name in Bags._fields))
            weights = {name: array.astype(np.float32) for name, array in arrays.items()}
            weights["features"] *= weights.pop("scales")
            return cls(weights, bags=bags, **header)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror or error}; check the path") from None
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
            raise InputError(
                f"{path}: not a syntax model, or damaged; make one with persenrich train syntax"
            ) from None
