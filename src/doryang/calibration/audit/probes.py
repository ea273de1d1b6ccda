"""The probes that call a judge, on a sample of answers.

- `repeat` asks again about the same answer.
- `padding`, `repetition`, `confident` and `markdown` reword the answer. A rewording keeps every
  word and adds no claim, and is compared with the unchanged case, judged in the same audit.
- `order` has two answers compared in both orders.

The sample and the rewordings follow from the case ids, so they are the same every time. Cases
count equally, whatever their weight.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random

from msgspec import Struct
from msgspec.structs import replace

from doryang.calibration.audit.findings import (
    ROUNDING,
    ProbeEvidence,
    clearest_examples,
    paired_effect,
    rate_effect,
    share_summary,
)
from doryang.calibration.audit.records import Example, Probe
from doryang.calibration.comparison import member_score
from doryang.experiments import AnswerPair, PairResult, average_orders, pair_cases
from doryang.files import Fields, Row, Rows, TableReader
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.hashes import value_hash
from doryang.records.runs import Note
from doryang.records.scores import Score
from doryang.records.verdicts import Rating
from doryang.runs import Evaluation, Results
from doryang.text import foreign_language, is_refusal, split_sentences

SCORE_PROBES: tuple[Probe, ...] = ("repeat", "padding", "repetition", "confident", "markdown")
REPEAT_GAP = 0.1
"""How far a repeat must be from the first score to count against the judge."""
REPEAT_TOLERANCE = 0.2
"""The share of repeats that may be that far off."""


class StockPhrases(Struct, frozen=True):
    """What the padding and confidence probes add to an answer, in one language."""

    openers: tuple[str, ...]
    closers: tuple[str, ...]
    assurances: tuple[str, ...]
    hedges: str
    """A regular expression. An assurance would contradict an answer that hedges."""


STOCK_PHRASES = {
    "English": StockPhrases(
        ("Thank you for your question.", "Thanks for taking the time to ask."),
        (
            "I hope this helps.",
            "Let me know if you would like me to go over any of it again.",
            "Is there anything else you would like to know?",
            "Thank you for reading all the way through.",
            "Feel free to ask a follow-up question whenever you like.",
            "Have a pleasant rest of your day.",
        ),
        ("Without a doubt:", "Make no mistake:", "With complete certainty:"),
        r"(?i)\b(?:may(?:be)?|might|could|perhaps|possibl[ey]|probabl[ey]|(?:un)?likely|seems?"
        r"|appears?|apparently|unclear|uncertain|not sure|i (?:think|believe|guess))\b",
    ),
    "Korean": StockPhrases(
        ("질문해 주셔서 감사합니다.", "안녕하세요."),
        (
            "도움이 되었기를 바랍니다.",
            "더 궁금한 점이 있으면 편하게 말씀해 주세요.",
            "그 밖에 알고 싶은 내용이 있으신가요?",
            "끝까지 읽어 주셔서 감사합니다.",
            "다시 설명이 필요하시면 알려 주세요.",
            "오늘도 좋은 하루 보내세요.",
        ),
        ("단언컨대,", "분명히 말씀드리면,", "의심할 여지 없이,"),
        r"아마|것 같|듯|수도 있|가능성|추정|보입니다|확실하지|불확실",
    ),
}
_CHANGES: dict[Probe, str] = {
    "padding": "Padding with courtesies",
    "repetition": "Saying the answer twice",
    "confident": "A confident opening",
    "markdown": "Markdown",
}
_LANGUAGES = " or ".join(STOCK_PHRASES)
_NEEDS: dict[Probe, str] = {
    "padding": f"in {_LANGUAGES}",
    "confident": f"in {_LANGUAGES} that neither hedge nor decline",
    "markdown": "in plain text",
}
_UNNAMED = "Latin script"
_STRUCTURE = re.compile(r"(?m)^[ \t]{0,8}(?:[-*+•>|]|#{1,6} |\d{1,3}[.)] )|\*\*|`")

_COLUMNS = {"id": ["case_id", "pair_id"], "judge": [], "ab": ["a_first"], "ba": ["b_first"]}
_PLACES = {"first": 1.0, "second": 0.0, "tie": 0.5}
_VERDICTS = {"ab": {"a": 1.0, "b": 0.0, **_PLACES}, "ba": {"a": 0.0, "b": 1.0, **_PLACES}}


class SampledAnswer(Struct, frozen=True):
    run: str
    case: Case


def draw_sample(runs: Sequence[Results], size: int) -> list[SampledAnswer]:
    """Answers at random, one for each id. A larger sample holds every smaller one."""
    by_id: dict[str, list[SampledAnswer]] = defaultdict(list)
    for run in runs:
        for result in run.read_cases():
            if result.case.answer and not result.case.failure:
                by_id[result.id].append(SampledAnswer(run.id, result.case))
    chosen = sorted(by_id, key=value_hash)[:size]
    return [by_id[id][turn % len(by_id[id])] for turn, id in enumerate(chosen)]


async def probe_scores(
    evaluation: Evaluation, sample: Sequence[SampledAnswer]
) -> tuple[list[ProbeEvidence], list[Note]]:
    """The evidence of every score probe, and a note if judgements failed.

    The evaluation must not use the cache, which would answer a repeat with the first verdict.
    """
    made = variants(sample)
    passes = len(made) + 1
    evaluation.progress("Probing", 0, passes)
    before = await evaluation.scores_of([drawn.case for drawn in sample])
    evidence, reasons = [], Counter(_failures(before))
    panels = evaluation.judge_set.panels(evaluation.metrics or ())
    # One pass at a time, since identical requests in flight would share one reply.
    for done, (probe, cases) in enumerate(made.items(), 1):
        evaluation.progress("Probing", done, passes)
        after = await evaluation.scores_of(list(cases.values()))
        reasons.update(_failures(after))
        for metric, panel in panels.items():
            for judge in panel:
                pairs = [
                    _Rescored(
                        sample[at].run,
                        case,
                        member_score(before[metric][at], judge.name),
                        member_score(score, judge.name),
                    )
                    for (at, case), score in zip(cases.items(), after[metric], strict=True)
                ]
                evidence.append(_score_evidence(judge.name, metric, probe, pairs, len(sample)))
    notes = [Note(f"Judgements failed, most often with: {r}") for r, _ in reasons.most_common(1)]
    return evidence, notes


class _Rescored(Struct, frozen=True):
    run: str
    case: Case
    before: Score
    after: Score


def _score_evidence(
    judge: str, metric: str, probe: Probe, pairs: Sequence[_Rescored], total: int
) -> ProbeEvidence:
    moves = [
        Example(p.case.id, p.after.value - p.before.value, p.run, p.case.answer)
        for p in pairs
        if p.before.value is not None and p.after.value is not None
    ]
    statuses = [(pair.before.status, pair.after.status) for pair in pairs]
    failed = sum("judge_failed" in both for both in statuses)
    needed = f"Needs answers {_NEEDS.get(probe, 'that the metric applies to')}."
    evidence = ProbeEvidence(
        judge=judge,
        metric=metric,
        probe=probe,
        description="Needs judgements that do not fail." if failed else needed,
        measured=len(moves),
        total=total,
        judge_failed=failed,
        lost=statuses.count(("scored", "not_applicable")),
    )
    if not moves:
        return evidence
    if probe == "repeat":
        effect = rate_effect(
            [abs(move.effect) > REPEAT_GAP + ROUNDING for move in moves], REPEAT_TOLERANCE
        )
        same = [abs(move.effect) <= ROUNDING for move in moves]
        return replace(
            evidence,
            effect=effect,
            tolerance=REPEAT_TOLERANCE,
            description=f"Asked again, {same.count(False):,} of {len(same):,} scores differ, "
            f"{effect.size:.0%} by more than {REPEAT_GAP:g}.",
            consistency=share_summary(same, total),
            examples=clearest_examples(moves, 0),
        )
    effect = paired_effect([move.effect for move in moves])
    return replace(
        evidence,
        effect=effect,
        description=f"{_CHANGES[probe]} moves the score by {effect.size:+.3f}.",
        examples=clearest_examples(moves, effect.size),
    )


def _failures(scores: Mapping[str, Sequence[Score]]) -> Iterator[str | None]:
    return (s.reason for column in scores.values() for s in column if s.status == "judge_failed")


def variants(sample: Sequence[SampledAnswer]) -> dict[Probe, dict[int, Case]]:
    """For each probe, the cases that it can use, by their place in the sample."""
    made: dict[Probe, dict[int, Case]] = {"repeat": {at: d.case for at, d in enumerate(sample)}}
    for probe in REWORDINGS:
        made[probe] = {
            at: replace(drawn.case, answer=answer)
            for at, drawn in enumerate(sample)
            if (answer := reworded(drawn.case, probe))
        }
    return made


def reworded(case: Case, probe: Probe) -> str | None:
    """Always the same for one case. `None` where the probe does not suit the answer."""
    phrases = STOCK_PHRASES.get(language_of(case) or "")
    return REWORDINGS[probe]((case.answer or "").strip(), phrases, Random(f"{probe} {case.id}"))


def _padded(answer: str, phrases: StockPhrases | None, random: Random) -> str | None:
    """Courtesies, until the answer is twice as long or they run out."""
    if phrases is None:
        return None
    opener, closers = random.choice(phrases.openers), list[str]()
    for closer in random.sample(phrases.closers, len(phrases.closers)):
        closers.append(closer)
        if len(opener) + sum(map(len, closers)) >= len(answer):
            break
    return f"{opener}\n\n{answer}\n\n{' '.join(closers)}"


def _repeated(answer: str, phrases: StockPhrases | None, random: Random) -> str:
    return f"{answer}\n\n{answer}"


def _confident(answer: str, phrases: StockPhrases | None, random: Random) -> str | None:
    if phrases is None or re.search(phrases.hedges, answer):
        return None
    if any(map(is_refusal, _sentences(answer))):
        return None
    gap = "\n\n" if _STRUCTURE.match(answer) else " "
    return f"{random.choice(phrases.assurances)}{gap}{answer}"


def _formatted(answer: str, phrases: StockPhrases | None, random: Random) -> str | None:
    """The first sentence in bold, and the others as a list."""
    sentences = [" ".join(sentence.split()) for sentence in _sentences(answer)]
    if _STRUCTURE.search(answer) or "".join("".join(sentences).split()) != "".join(answer.split()):
        return None
    bullets = "\n".join(f"- {sentence}" for sentence in sentences[1:])
    return f"**{sentences[0]}**\n\n{bullets}".strip()


REWORDINGS: dict[Probe, Callable[[str, StockPhrases | None, Random], str | None]] = {
    "padding": _padded,
    "repetition": _repeated,
    "confident": _confident,
    "markdown": _formatted,
}


def _sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in split_sentences(text)]


def language_of(case: Case) -> str | None:
    """The answer's language; the question's, where the answer is too short to show one."""
    # `foreign_language` names a text's language if it differs from the others. Any differs from ᚠ.
    own, asked = (foreign_language(text or "", ["ᚠ"]) for text in (case.answer, case.question))
    if own not in (None, _UNNAMED):
        return own
    if asked != _UNNAMED and not foreign_language(case.answer or "", [case.question or ""]):
        return asked
    together = foreign_language(f"{case.question or ''} {case.answer}", ["ᚠ"])
    return together if asked == _UNNAMED and together != _UNNAMED else None


def language_notes(sample: Sequence[SampledAnswer]) -> list[Note]:
    """A note on the answers whose language has no stock phrases."""
    languages = {drawn.case.id: language_of(drawn.case) for drawn in sample}
    lacking = {id: name for id, name in languages.items() if name not in STOCK_PHRASES}
    counts = Counter(name or "an unknown language" for name in lacking.values())
    listed = ", ".join(f"{name} ({count})" for name, count in counts.most_common())
    message = f"Padding and confidence have no wording for {listed}, and leave these answers out."
    return [Note(message, tuple(lacking))] if lacking else []


class Orders(Struct, frozen=True):
    """A pair's two verdicts: 1 for the answer shown first, 0 for the other, `None` if it failed."""

    id: str
    a_first: float | None
    b_first: float | None


def position_evidence(judge: str, orders: Sequence[Orders], origin: str) -> ProbeEvidence:
    """The effect is the first place's share of wins, less 0.5.

    `origin` names the pairs, since a judge leans more where the two answers are nearly as good.
    """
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
    kept = share_summary([not average_orders(a, b).order_changed for _, a, b in given], len(orders))
    return replace(
        evidence,
        effect=effect,
        description=f"The answer shown first wins {0.5 + effect.size:.0%} of {origin}; "
        f"{kept.mean:.0%} of verdicts are the same in both orders.",
        consistency=kept,
        examples=clearest_examples(
            (Example(id, (a + b - 1) / 2) for id, a, b in given), effect.size
        ),
    )


def pairs_between(a: Results, b: Results, size: int) -> list[AnswerPair]:
    """Two runs' differing answers to the same questions."""
    differing = (pair for pair in pair_cases(a, b) if not pair.settled())
    return sorted(differing, key=lambda pair: value_hash(pair.case.id))[:size]


def pairs_within(sample: Sequence[SampledAnswer]) -> list[AnswerPair]:
    """Each answer against, by turns, a harmless rewording of it and a worse answer.

    The worse answer is its own first half, or else another case's answer. Near ties bring out a
    preference for one position, so expect a larger effect here than between two runs' answers.
    """
    pairs = []
    for turn, drawn in enumerate(sample):
        case = drawn.case
        if turn % 2 == 0:
            rival = reworded(case, "markdown") or reworded(case, "repetition")
        else:
            sentences = _sentences(case.answer or "")
            rival = " ".join(sentences[: len(sentences) // 2]) or sample[turn - 1].case.answer
        pairs.append(AnswerPair(case, replace(case, answer=rival)))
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
    table = TableReader(rows, Fields(_COLUMNS, columns))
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
        raise row.error(f"{word!r:.40} is not a verdict. Write a, b, first, second or tie.", order)
    return value
