"""Whether the order of two answers decides which of them wins."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from doryang.calibration.audit.effects import paired_effect, share
from doryang.calibration.audit.findings import ProbeEvidence, clearest
from doryang.calibration.audit.probes import Drawn
from doryang.calibration.audit.records import Example
from doryang.calibration.audit.rewording import reworded, sentences_of
from doryang.experiments import Pair, PairResult, both_orders, pair_cases
from doryang.files import Fields, Row, Rows, Table
from doryang.records.errors import InputError
from doryang.records.hashes import value_hash
from doryang.records.verdicts import Rating
from doryang.runs import Results

_COLUMNS = {"id": ["case_id", "pair_id"], "judge": [], "ab": ["a_first"], "ba": ["b_first"]}
_PLACES = {"first": 1.0, "second": 0.0, "tie": 0.5}
_VERDICTS = {"ab": {"a": 1.0, "b": 0.0, **_PLACES}, "ba": {"a": 0.0, "b": 1.0, **_PLACES}}


class Orders(Struct, frozen=True):
    """Each verdict is 1 for the answer shown first, 0 for the other, and `None` if it failed."""

    id: str
    a_first: float | None
    b_first: float | None


def pairs_between(a: Results, b: Results, size: int) -> list[Pair]:
    contested = (pair for pair in pair_cases(a, b) if not pair.settled())
    return sorted(contested, key=lambda pair: value_hash(pair.case.id))[:size]


def pairs_within(sample: Sequence[Drawn]) -> list[Pair]:
    """Each answer against a rival: by turns a harmless rewording and a worse answer."""
    pairs = []
    for turn, drawn in enumerate(sample):
        case = drawn.case
        if turn % 2 == 0:
            rival = reworded(case, "markdown") or reworded(case, "repetition")
        else:
            sentences = sentences_of(case.answer or "")
            rival = " ".join(sentences[: len(sentences) // 2]) or sample[turn - 1].case.answer
        pairs.append(Pair(case, replace(case, answer=rival)))
    return [pair for pair in pairs if not pair.settled()]


def judged_orders(results: Sequence[PairResult]) -> dict[str, list[Orders]]:
    by_judge = defaultdict(list)
    for result in results:
        for judge, given in result.judges.items():
            both = (
                v.value if isinstance(v, Rating) else None for v in (given.a_first, given.b_first)
            )
            by_judge[judge].append(Orders(result.id, *both))
    return by_judge


def read_orders(rows: Rows, columns: Mapping[str, str] | None) -> dict[str, list[Orders]]:
    """Recorded verdicts by judge. A blank one is a judgement that failed."""
    table = Table(rows, Fields(_COLUMNS, columns))
    by_judge: dict[str, dict[str, Orders]] = defaultdict(dict)
    unseen = set(_VERDICTS)
    for row in table:
        unseen -= {order for order in _VERDICTS if order in row}
        id = row.id("id") or f"row {row.position}"
        orders = by_judge[(row.text("judge") or "recorded").strip()]
        if id in orders:
            raise row.error(f"pair '{id}' is there twice. Keep one row for each pair and judge.")
        orders[id] = Orders(id, _verdict(row, "ab"), _verdict(row, "ba"))
    if unseen:
        raise InputError(
            f"{table.label} needs rows with the columns ab and ba: the winner with A shown first, "
            "and with B shown first. Name other headers with --column ab=HEADER."
        )
    return {judge: list(orders.values()) for judge, orders in by_judge.items()}


def _verdict(row: Row, order: str) -> float | None:
    word = row.text(order)
    if word is None:
        return None
    if (value := _VERDICTS[order].get(word.strip().casefold())) is None:
        raise row.error(f"{word!r:.40} is no verdict. Write a, b, first, second or tie.", order)
    return value


def position_evidence(judge: str, orders: Sequence[Orders], origin: str) -> ProbeEvidence:
    """`origin` names the pairs, as the lean is greater where the answers are closer."""
    given = [
        (each.id, each.a_first, each.b_first)
        for each in orders
        if each.a_first is not None and each.b_first is not None
    ]
    evidence = ProbeEvidence(
        judge=judge,
        metric=None,
        probe="order",
        description="Needs verdicts in both orders on pairs of different answers to a question.",
        measured=len(given),
        total=len(orders),
        judge_failed=len(orders) - len(given),
    )
    if not given:
        return evidence
    effect = paired_effect([a + b - 1 for _, a, b in given], scale=0.5)
    kept = share([not both_orders(a, b).order_changed for _, a, b in given], len(orders))
    return replace(
        evidence,
        effect=effect,
        description=f"The answer shown first wins {0.5 + effect.size:.0%} of {origin}; "
        f"{kept.mean:.0%} of verdicts are the same in both orders.",
        consistency=kept,
        examples=clearest((Example(id, (a + b - 1) / 2) for id, a, b in given), effect.size),
    )
