"""Whisper's decoder network, over a tree of token sequences.

Hypotheses share the nodes of their common beginning, so a beam search copies nothing when it
reorders them, and a second search of the same window computes only the nodes that are new.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from asr.acoustic.whisper.layers import (
    Block,
    Maker,
    attend,
    attention_shares,
    join_heads,
    split_heads,
)
from asr.acoustic.whisper.records import Frames
from asr.acoustic.whisper.tokens import Tokens

CANDIDATES = 32
_FIRST_ROOM = 128


@dataclass(eq=False)
class Node:
    token: int
    path: list[int]  # The places of its tokens in the tree, the prompt's too.
    likely: list[tuple[int, float]] = field(default_factory=list)  # Next tokens, best first.
    end_log_prob: float = 0.0
    children: dict[int, "Node"] = field(default_factory=dict)


class _HearingBlock(Block):
    def __init__(self, module: Any, make: Maker) -> None:
        super().__init__(module, make)
        attention = module.encoder_attn
        self._before_hearing = make.norm(module.encoder_attn_layer_norm)
        self._ask, self._tell = make.joint(attention.q_proj), make.joint(attention.out_proj)
        self._offer = make.joint(attention.k_proj, attention.v_proj)

    def offer(self, states: Tensor) -> Tensor:
        return split_heads(self._offer(states), 2, self.heads).float().contiguous()

    def ask(self, hidden: Tensor) -> Tensor:
        return split_heads(self._ask(self._before_hearing(hidden)), 1, self.heads)[0].float()

    def tell(self, attended: Tensor) -> Tensor:
        return self._tell(join_heads(attended))


class Predictor:
    def __init__(self, model: Any, tokens: Tokens, make: Maker) -> None:
        module, generation = model.model.decoder, model.generation_config
        self.tokens, self.device = tokens, make.device
        self.embeddings = module.embed_tokens.weight.detach().to(make.device, copy=True)
        self.positions = make.exact(module.embed_positions.weight)
        self.blocks = [_HearingBlock(layer, make) for layer in module.layers]
        self.norm, self.output = make.norm(module.layer_norm), make.linear(model.proj_out.weight)
        self.never, self.not_first = (
            [token for token in getattr(generation, name, None) or () if token <= tokens.end]
            for name in ("suppress_tokens", "begin_suppress_tokens")
        )
        # Where a model names none that follow the speech, OpenAI takes the upper half of them all.
        layers, heads = len(self.blocks), self.blocks[0].heads
        named = getattr(generation, "alignment_heads", None) or ()
        self.timing_heads = [(layer, head) for layer, head in named if layer < layers] or [
            (layer, head) for layer in range(layers // 2, layers) for head in range(heads)
        ]

    @property
    def most_tokens(self) -> int:
        return len(self.positions) - len(self.tokens.prompt)

    @torch.inference_mode()
    def run(self, trees: Sequence["Tree"]) -> None:
        """Compute the trees' new nodes. A step reads all the weights, so more rows cost little."""
        if not (trees := [tree for tree in trees if tree.waiting]):
            return
        nodes = [node for tree in trees for node in tree.waiting]
        sizes, views = [len(tree.waiting) for tree in trees], [tree.view() for tree in trees]
        hidden = self.positions[[len(node.path) - 1 for node in nodes]]
        hidden += self.embeddings[[node.token for node in nodes]]
        for layer, block in enumerate(self.blocks):
            parts = zip(
                trees, torch.split(block.project(hidden).float(), sizes, 2), views, strict=True
            )
            hidden += block.merge(torch.cat([t.recall(layer, own, *v) for t, own, v in parts], 1))
            queries = zip(trees, torch.split(block.ask(hidden), sizes, 1), strict=True)
            hidden += block.tell(torch.cat([tree.hear(layer, own) for tree, own in queries], 1))
            hidden += block.feed(hidden)
        log_probs = self.output(self.norm(hidden)).float().log_softmax(1)[:, : self.tokens.end + 1]
        log_probs[:, self.never] = -torch.inf
        for row in (row for row, node in enumerate(nodes) if node.token == self.tokens.prompt[-1]):
            log_probs[row, self.not_first] = -torch.inf
        best = log_probs.topk(CANDIDATES)
        found = best.indices.tolist(), best.values.tolist(), log_probs[:, -1].tolist()
        for node, likely, scores, end_log_prob in zip(nodes, *found, strict=True):
            node.likely, node.end_log_prob = list(zip(likely, scores, strict=True)), end_log_prob
        for tree in trees:
            tree.waiting = []


class Tree:
    """The token sequences that have been tried for one window."""

    @torch.inference_mode()
    def __init__(self, predictor: Predictor, frames: Frames) -> None:
        device, heads = predictor.device, predictor.blocks[0].heads
        states = torch.from_numpy(frames["state"].astype(np.float32)).to(device)
        self._offers = [block.offer(states) for block in predictor.blocks]
        self._log_counts = torch.from_numpy(frames["log_count"].copy()).to(device)[None]
        # For each layer and node: its key, its value, and its query of the sound.
        shape = len(predictor.blocks), 3, heads, _FIRST_ROOM, states.shape[1] // heads
        self._memory, self._timing_heads = torch.empty(shape, device=device), predictor.timing_heads
        prompt = enumerate(predictor.tokens.prompt, 1)
        self.waiting = [Node(token, list(range(length))) for length, token in prompt]
        self.root, self._size = self.waiting[-1], len(self.waiting)

    def follow(self, parent: Node, token: int) -> Node:
        """The node after this token. A new one knows nothing until the predictor has run."""
        if token not in parent.children:
            parent.children[token] = node = Node(token, [*parent.path, self._size])
            self.waiting.append(node)
            self._size += 1
        return parent.children[token]

    @torch.inference_mode()
    def attention(self, node: Node, frames: int) -> NDArray[np.float32]:
        """Where the timing heads looked for each token and for the end: (heads, tokens, frames)."""
        places, rows = node.path[len(self.root.path) - 1 :], []
        for layer, head in self._timing_heads:
            queries, keys = self._memory[layer, 2, head, places], self._offers[layer][0, head]
            rows.append(attention_shares(queries, keys[:frames], self._log_counts[:, :frames]))
        return np.asarray(torch.stack(rows).cpu().numpy())

    def view(self) -> tuple[Tensor, Tensor]:
        """The nodes that the waiting ones come from, and a mask of those that each may see."""
        while self._size > self._memory.shape[3]:
            self._memory = torch.cat([self._memory, torch.empty_like(self._memory)], 3)
        mask = np.full((len(self.waiting), self._size), -np.inf, np.float32)
        for row, node in zip(mask, self.waiting, strict=True):
            row[node.path] = 0
        seen, device = np.flatnonzero(mask.max(axis=0) == 0), self._memory.device
        return torch.from_numpy(seen).to(device), torch.from_numpy(mask[:, seen]).to(device)

    def recall(self, layer: int, own: Tensor, seen: Tensor, mask: Tensor) -> Tensor:
        self._memory[layer, :2, :, self._size - len(self.waiting) : self._size] = own[1:]
        keys, values = self._memory[layer, :2].index_select(2, seen)
        return attend(own[0], keys, values, mask)

    def hear(self, layer: int, queries: Tensor) -> Tensor:
        self._memory[layer, 2, :, self._size - len(self.waiting) : self._size] = queries
        keys, values = self._offers[layer]
        return attend(queries, keys, values, self._log_counts)
