"""DeBERTa with low-rank changes to its upper layers. The judge's ONNX graph is traced from it."""

from collections.abc import Callable, Sequence
from itertools import repeat
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, gelu, layer_norm, pad

from doryang.judges.local.encoding import LONGEST_MATCH, MOST_TOKENS, Encoded
from doryang.judges.local.network import (
    EPSILON,
    FIRST_TUNED,
    HEADS,
    LAYERS,
    OUTPUTS,
    TUNED,
    layer_weights,
    normalized,
    reader,
)

WIDTH = 768
RANK = 24


def _rounded(length: int) -> int:
    """PyTorch compiles a kernel for each new shape, so there should be few."""
    return -(-length // 16) * 16


def _by_position(states: Tensor, table: Tensor) -> Tensor:
    """Each token's score for its distance to each other. Reshaping is quicker than gathering."""
    count = states.shape[1]
    near = table[:, :, MOST_TOKENS - count : MOST_TOKENS + count].contiguous()
    scores = (states @ near).reshape(HEADS, -1)[:, count - 1 : -1]
    return scores.reshape(HEADS, count, -1)[:, :, :count].contiguous()


def attend(projected: Tensor, weights: dict[str, Tensor], mask: Tensor | None = None) -> Tensor:
    """One sequence's attention, from its queries, keys and values side by side."""
    heads = projected.reshape(-1, 3, HEADS, WIDTH // HEADS)
    query, key, value = heads.permute(1, 2, 0, 3).contiguous()
    scores = query @ key.transpose(1, 2) + _by_position(query, weights["position_keys"])
    scores = scores + _by_position(key, weights["position_queries"]).transpose(1, 2).contiguous()
    if mask is not None:
        scores += mask
    return (scores.softmax(-1) @ value).transpose(0, 1).reshape(-1, WIDTH)


def layer(
    states: Tensor,
    weights: dict[str, Tensor],
    kept: Tensor | slice,
    attention: Callable[[Tensor, dict[str, Tensor]], Tensor] = attend,
    change: Callable[[str, Tensor, Tensor], Tensor] = lambda name, given, made: made,
) -> Tensor:
    """The next states of the tokens that are `kept`. Training passes the last two."""

    def dense(name: str, given: Tensor) -> Tensor:
        made = torch.addmm(weights[f"{name}_bias"], given, weights[f"{name}_weight"])
        return change(name, given, made)

    def norm(name: str, given: Tensor) -> Tensor:
        return layer_norm(
            given, (WIDTH,), weights[f"{name}_weight"], weights[f"{name}_bias"], EPSILON
        )

    attended = attention(dense("attention", states), weights)
    states = norm("first_norm", states[kept] + dense("merge", attended[kept]))
    return norm("last_norm", states + dense("narrow", gelu(dense("widen", states))))


class Network(nn.Module):
    """Only Doryang's own weights are parameters. The rest are frozen, in bfloat16."""

    def __init__(self, published: Path) -> None:
        super().__init__()
        self._published = reader(published)
        self._words = self._published("deberta.embeddings.word_embeddings.weight")
        self.layers = [
            {
                n: torch.from_numpy(w).bfloat16()
                for n, w in layer_weights(self._published, at).items()
            }
            for at in range(LAYERS)
        ]
        own = {
            "hints": torch.zeros(2 * LONGEST_MATCH + 2, WIDTH),
            "outputs_weight": torch.zeros(WIDTH, len(OUTPUTS)),
            "outputs_bias": torch.zeros(len(OUTPUTS)),
        }
        for at in range(FIRST_TUNED, LAYERS):
            for name in TUNED:
                given, made = self.layers[at][f"{name}_weight"].shape
                own[f"{at}_{name}_down"] = torch.randn(given, RANK) / given**0.5
                own[f"{at}_{name}_up"] = torch.zeros(RANK, made)
        self.own = nn.ParameterDict(own)

    def forward(self, batch: Sequence[Encoded]) -> tuple[Tensor, ...]:
        """The logits of each hypothesis. Sequences lie end to end, with little padding."""
        lengths = [_rounded(len(encoded.ids)) for encoded in batch]

        def packed(values: Callable[[Encoded], Sequence[int]]) -> Tensor:
            rows = zip(map(torch.tensor, map(values, batch)), lengths, strict=True)
            return torch.cat([pad(row, (0, length - len(row))) for row, length in rows])

        words = self._words[packed(lambda encoded: encoded.ids).numpy()]
        embedded = normalized(words, self._published, "deberta.embeddings.LayerNorm")
        states = torch.from_numpy(embedded).bfloat16()
        hypotheses = packed(lambda e: [at >= e.split for at in range(len(e.ids))])
        masks = packed(lambda encoded: [1.0] * len(encoded.ids)).log().bfloat16().split(lengths)

        def attention(projected: Tensor, weights: dict[str, Tensor]) -> Tensor:
            return torch.cat([*map(attend, projected.split(lengths), repeat(weights), masks)])

        for at, weights in enumerate(self.layers):

            def change(name: str, given: Tensor, made: Tensor, at: int = at) -> Tensor:
                if at < FIRST_TUNED:
                    return made
                down, up = (self.own[f"{at}_{name}_{part}"].bfloat16() for part in ("down", "up"))
                return made.addmm_(given @ down, up)

            if at == FIRST_TUNED:
                states = states + self.own["hints"][packed(lambda e: e.hints)].bfloat16()
            kept = hypotheses if at == LAYERS - 1 else slice(None)
            states = layer(states, weights, kept, attention, change)
        states = dropout(states.float(), 0.1, self.training)
        logits = states @ self.own["outputs_weight"] + self.own["outputs_bias"]
        return logits.split([len(e.ids) - e.split for e in batch])
