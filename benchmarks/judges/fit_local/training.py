"""The loss, and the steps that lower it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from scipy.stats import mannwhitneyu
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from benchmarks.judges.fit_local.examples import Example, Target
from benchmarks.judges.fit_local.network import Network
from doryang.judges.local.network import BY_WRONG_WORDS, OUTPUTS

RATE = 1e-3
WORKERS = 2
BATCH_TOKENS = 1700
WEIGHTS = {"wrong_word": 1.0, "contradicted": 0.3, "no_claim": 0.5}


def logit_of(logits: Tensor, target: Target) -> Tensor:
    """As the judge pools it, but so that gradients flow."""
    own = logits[target.tokens, OUTPUTS.index(target.output)]
    if target.output == "wrong_word":
        return own
    if target.output in BY_WRONG_WORDS:
        return own @ logits[target.tokens, OUTPUTS.index("wrong_word")].softmax(0)
    return own.mean()


def loss_of(logits: Tensor, target: Target) -> Tensor:
    wanted = torch.tensor(target.value)
    losses = binary_cross_entropy_with_logits(logit_of(logits, target), wanted, reduction="none")
    if target.output == "wrong_word":  # One wrong word counts as much as a wholly wrong sentence.
        losses = sum(losses[wanted == side].mean() for side in (0, 1) if side in target.value)
    return losses * WEIGHTS.get(target.output, 1.0)


def batches(groups: Sequence[list[Example]]) -> Iterator[list[Example]]:
    batch: list[Example] = []
    for together in groups:
        batch += together
        if sum(len(example.encoded.ids) for example in batch) >= BATCH_TOKENS:
            yield batch
            batch = []
    if batch:
        yield batch


def shares(batch: list[Example]) -> list[list[Example]]:
    """For each worker, about as many tokens."""
    dealt: list[list[Example]] = [[] for _ in range(WORKERS)]
    for example in sorted(batch, key=lambda example: -len(example.encoded.ids)):
        min(dealt, key=lambda own: sum(len(each.encoded.ids) for each in own)).append(example)
    return list(filter(None, dealt))


def workers() -> ThreadPoolExecutor:
    """Threads that each take a batch are quicker than threads that share each product."""
    torch.set_num_threads(1)
    return ThreadPoolExecutor(WORKERS, initializer=torch.set_num_threads, initargs=[1])


def train(network: Network, groups: Sequence[list[Example]], rate: float = RATE) -> Iterator[float]:
    """Yields the share that is done after each step."""
    parameters = list(network.parameters())
    optimizer = torch.optim.AdamW(parameters, rate, (0.9, 0.98), weight_decay=0.01, fused=True)
    work = list(batches(groups))
    steps = len(work)

    def gradients(batch: list[Example]) -> tuple[Tensor, ...]:
        found = network([example.encoded for example in batch])
        losses = [loss_of(f, t) for f, e in zip(found, batch, strict=True) for t in e.targets]
        return torch.autograd.grad(sum(losses), parameters)

    with workers() as pool:
        for step, batch in enumerate(work):
            network.train()
            found = pool.map(gradients, shares(batch))
            for parameter, *each in zip(parameters, *found, strict=True):
                parameter.grad = sum(each)
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            optimizer.param_groups[0]["lr"] = rate * min((step + 1) / 40, 1) * (1 - step / steps)
            optimizer.step()
            yield (step + 1) / steps


def evaluate(
    network: Network, groups: Sequence[list[Example]]
) -> dict[str, list[tuple[float, float]]]:
    """For each output but the words', pairs of the wanted value and the logit."""
    network.eval()
    pairs = defaultdict(list)
    work = list(batches(groups))
    with workers() as pool:
        read = pool.map(torch.no_grad()(lambda batch: network([e.encoded for e in batch])), work)
        for batch, found in zip(work, read, strict=True):
            for example, logits in zip(batch, found, strict=True):
                for target in example.targets:
                    if target.output != "wrong_word":
                        pairs[target.output].append((target.value, float(logit_of(logits, target))))
    return pairs


def auroc(pairs: list[tuple[float, float]]) -> float:
    ones, zeros = ([logit for value, logit in pairs if value == side] for side in (1, 0))
    return (
        mannwhitneyu(ones, zeros).statistic / len(ones) / len(zeros) if ones and zeros else np.nan
    )
