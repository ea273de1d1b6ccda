"""Notes on cases that can be scored, but probably not as their author meant."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from doryang.records.cases import Case
from doryang.records.runs import Note


def hints(cases: Sequence[Case]) -> Iterator[Note]:
    answered = [case for case in cases if not case.failure]
    if answered:
        yield from _missing_outputs(answered)
        yield from _unmatched_ids(answered)
        yield from _missing_histories(answered)
        yield from _weightless(cases)


def _weightless(cases: Sequence[Case]) -> Iterator[Note]:
    ids = tuple(case.id for case in cases if case.weight == 0)
    if not ids:
        return
    message = f"{len(ids):,} of {len(cases):,} cases have weight 0, and count in no mean."
    gold = [
        field
        for field in ("relevant_ids", "reference")
        if {case.weight for case in cases if getattr(case, field) is not None} == {0}
    ]
    if gold:
        message += (
            f" Only they have {' and '.join(f'`{field}`' for field in gold)}, so some metrics "
            "have no mean. Label the others with `doryang cases label`."
        )
    yield Note(message, ids)


def _missing_histories(cases: Sequence[Case]) -> Iterator[Note]:
    """None is made up: rows may be out of order or a sample, and a session may change subject."""
    bare = [case for case in cases if case.conversation and case.question and not case.history]
    counts = Counter(case.conversation for case in bare)
    if ids := tuple(case.id for case in bare if counts[case.conversation] > 1):
        yield Note(
            f"{len(ids):,} cases share a conversation but have no `history`, so each is taken "
            "without its earlier turns. Give follow-up questions a `history`.",
            ids,
        )


def _missing_outputs(cases: Sequence[Case]) -> Iterator[Note]:
    unread = list(dict.fromkeys(name for case in cases[:100] for name in _unread(case)))
    for field in ("answer", "contexts"):
        lacking = tuple(case.id for case in cases if getattr(case, field) is None)
        if 0 < len(lacking) < len(cases):
            message = f"{len(lacking):,} of {len(cases):,} cases lack `{field}`, which others have."
            yield Note(f"{message} Its metrics leave them out.", lacking)
        elif lacking and unread and (field == "answer" or cases[0].answer is not None):
            yield Note(
                f"There is no `{field}`, so its metrics are left out. If it is among "
                f"{', '.join(islice(unread, 12))}, rename it, or for a file pass "
                f"--column {field}=HEADER."
            )


def _unread(case: Case) -> Iterator[str]:
    """The names of metadata that could be an answer or chunks, being more than a label."""
    reply = case.metadata.get("reply")
    for name, value in (case.metadata | (reply if isinstance(reply, dict) else {})).items():
        if isinstance(value, list) or (isinstance(value, str) and " " in value.strip()):
            yield name


def _unmatched_ids(cases: Sequence[Case]) -> Iterator[Note]:
    for field in ("retrieved_ids", "cited_ids"):
        pairs = [
            (getattr(case, field), case.relevant_ids)
            for case in cases
            if getattr(case, field) and case.relevant_ids
        ]
        gold = {id for _, relevant in pairs for id in relevant}
        if pairs and all(gold.isdisjoint(given) for given, _ in pairs):
            given, relevant = pairs[0]
            yield Note(
                f"None of the {field} is a gold id of any case. Are they spelled alike? "
                f"One is '{given[0]}', and a gold id is '{next(iter(relevant))}'."
            )
