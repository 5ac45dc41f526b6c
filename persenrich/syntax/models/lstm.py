"""A bidirectional LSTM whose input gate is one minus its forget gate (Greff et al. 2017)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from asr.runtime.jit import bare_kernel, kernel

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

GATES = 3  # forget, output, candidate

_HALF, _ONE = np.float32(0.5), np.float32(1.0)
_TANH_LIMIT = np.float32(4.97)
_P0, _P1, _P2 = np.float32(135135), np.float32(17325), np.float32(378)
_Q1, _Q2, _Q3 = np.float32(62370), np.float32(3150), np.float32(28)


class Layout(NamedTuple):
    """Where the sentences of a batch lie among its rows. The longest comes first."""

    starts: Indices
    lengths: Indices

    @classmethod
    def of(cls, lengths: Indices) -> "Layout":
        return cls(np.cumsum(lengths) - lengths, lengths)

    def running(self) -> list[int]:
        """How many sentences are still unfinished at each step."""
        counts: list[int] = (self.lengths > np.arange(self.lengths[0])[:, None]).sum(1).tolist()
        return counts


class Trace(NamedTuple):
    """What a pass leaves, each as (word, direction, unit)."""

    gates: Floats
    cells: Floats
    outputs: Floats


@bare_kernel
def _tanh(x: np.float32) -> np.float32:
    """A Padé approximant, within 1e-4, that vectorises where the C library's tanh does not."""
    x = min(max(x, -_TANH_LIMIT), _TANH_LIMIT)
    s = x * x
    return x * (_P0 + s * (_P1 + s * (_P2 + s))) / (_P0 + s * (_Q1 + s * (_Q2 + s * _Q3)))


@bare_kernel
def _row(layout: Layout, sentence: int, direction: int, step: int) -> int:
    offset = layout.lengths[sentence] - 1 - step if direction else step
    return int(layout.starts[sentence] + offset)


@bare_kernel
def _step(trace: Trace, layout: Layout, step: int, fed: Floats, state: Floats) -> None:
    """Advance each sentence by a word. `state` holds the last outputs, then the last cells."""
    gates, cells, outputs = trace
    size = cells.shape[2]
    for side in range(2):
        for sentence in range(fed.shape[1]):
            row = _row(layout, sentence, side, step)
            gate, added = gates[row, side], fed[side, sentence]
            for k in range(2 * size):
                gate[k] = _HALF + _HALF * _tanh(_HALF * (gate[k] + added[k]))
            forget, show, new, added = gate, gate[size:], gate[2 * size :], added[2 * size :]
            output, cell = state[0, side, sentence], state[1, side, sentence]
            for k in range(size):
                new[k] = _tanh(new[k] + added[k])
                cell[k] = new[k] + forget[k] * (cell[k] - new[k])
            for k in range(size):
                output[k] = show[k] * _tanh(cell[k])
            for k in range(size):
                cells[row, side, k] = cell[k]
                outputs[row, side, k] = output[k]


def run_lstm(inputs: Floats, recurrent: Floats, layout: Layout) -> Trace:
    """Run over `inputs`, already projected to (word, 2 * GATES * size); they become the gates."""
    size = recurrent.shape[1]
    shape = (len(inputs), 2, size)
    trace = Trace(
        inputs.reshape(-1, 2, GATES * size),
        np.empty(shape, np.float32),
        np.empty(shape, np.float32),
    )
    state = np.zeros((2, 2, len(layout.lengths), size), np.float32)
    for step, count in enumerate(layout.running()):
        _step(trace, layout, step, state[0, :, :count] @ recurrent, state)
    return trace


@kernel
def _step_back(
    trace: Trace, layout: Layout, step: int, d_outputs: Floats, d_state: Floats, d_fed: Floats
) -> None:
    """Undo one step: the gates become their gradients, and the outputs those that fed them."""
    gates, cells, outputs = trace
    size = cells.shape[2]
    zeros = np.zeros(size, np.float32)
    for side in range(2):
        for sentence in range(d_fed.shape[1]):
            row = _row(layout, sentence, side, step)
            before = row + 1 if side else row - 1
            old_cell = cells[before, side] if step else zeros
            old_output = outputs[before, side] if step else zeros
            gate, cell, d_gate = gates[row, side], cells[row, side], d_fed[side, sentence]
            forget, show, new = gate, gate[size:], gate[2 * size :]
            d_forget, d_show, d_new = d_gate, d_gate[size:], d_gate[2 * size :]
            d_output, d_cell = d_state[0, side, sentence], d_state[1, side, sentence]
            for k in range(size):
                squashed, d_sum = _tanh(cell[k]), d_output[k] + d_outputs[row, side, k]
                d_show[k] = d_sum * squashed * show[k] * (_ONE - show[k])
                d_cell[k] += d_sum * show[k] * (_ONE - squashed * squashed)
            for k in range(size):
                d_kept = d_cell[k] * (_ONE - forget[k])
                d_forget[k] = d_kept * forget[k] * (old_cell[k] - new[k])
                d_new[k] = d_kept * (_ONE - new[k] * new[k])
            for k in range(size):
                d_cell[k] *= forget[k]
                outputs[row, side, k] = old_output[k]
            for k in range(GATES * size):
                gate[k] = d_gate[k]


def lstm_gradients(
    trace: Trace, recurrent: Floats, layout: Layout, d_outputs: Floats
) -> tuple[Floats, Floats]:
    """The gradients of the inputs and of the recurrent weights. This uses the trace up."""
    size = recurrent.shape[1]
    d_outputs = np.ascontiguousarray(d_outputs).reshape(-1, 2, size)
    d_state = np.zeros((2, 2, len(layout.lengths), size), np.float32)
    transposed = np.ascontiguousarray(recurrent.transpose(0, 2, 1))
    for step, count in reversed(list(enumerate(layout.running()))):
        d_fed = np.empty((2, count, GATES * size), np.float32)
        _step_back(trace, layout, step, d_outputs, d_state, d_fed)
        d_state[0, :, :count] = d_fed @ transposed
    d_recurrent = np.stack([trace.outputs[:, side].T @ trace.gates[:, side] for side in range(2)])
    return trace.gates.reshape(len(d_outputs), -1), d_recurrent
