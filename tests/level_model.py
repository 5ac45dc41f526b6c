"""An acoustic model for tests, which reads a label from the level of each frame.

Run as a program, it is `persenrich` with this model in place of `compact`.
"""

import numpy as np

from asr.acoustic.model import NeuralModel
from persenrich.text.letters import ALPHABET

LABELS = ["", " ", *ALPHABET]
HOP, STEP = 320, 1 / 128


class LevelModel(NeuralModel):
    batch_size = 1

    def __init__(self, rate=16000):
        super().__init__(LABELS, rate, HOP * rate // 16000, ("levels",))
        self.key, self.windows = "levels", []

    def load_network(self):
        return self

    def run(self, batches):
        for (samples,) in batches:
            self.windows.append(len(samples) / self.rate)
            frames = samples[: len(samples) // self.hop * self.hop].reshape(-1, self.hop)
            columns = np.rint(np.median(np.abs(frames), axis=1) / STEP).astype(int) % len(LABELS)
            yield [np.where(np.eye(len(LABELS))[columns], 0, -20).astype(np.float32)]


def spoken(text):
    """Samples in which the model hears `text`. An underscore is 0.1 s of silence."""
    columns = [0 if letter == "_" else LABELS.index(letter) for letter in text]
    levels = np.outer(columns, [1, 1, 1, 0, 0]).ravel() * STEP
    return np.repeat(levels, HOP).astype(np.float32)


if __name__ == "__main__":
    from persenrich.cli.main import main
    from persenrich.experiment.options import Compact

    Compact.load = lambda _: LevelModel()
    main()
