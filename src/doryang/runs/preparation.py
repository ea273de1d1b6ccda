"""Completes cases before they are scored, and notes what looks like a mistake in them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from doryang.records.cases import Case, Chunk, misfit_weights, stated_or_usual_weights
from doryang.records.errors import InputError
from doryang.records.runs import Note

_EMPTY = {
    "answer": "",
    "contexts": (),
    "retrieved_ids": (),
    "cited_ids": (),
    "tool_calls": (),
    "route": "",
}


def fill_omitted(cases: Sequence[Case]) -> list[Case]:
    """Count a field as empty if a reply omits it and the application's other replies have it.

    Otherwise an application that skips the answer whenever it is in trouble would look perfect.
    """
    given = [name for name in _EMPTY if any(getattr(case, name) is not None for case in cases)]
    filled = []
    for case in cases:
        omitted = {name: _EMPTY[name] for name in given if getattr(case, name) is None}
        filled.append(replace(case, **omitted) if omitted and not case.error else case)
    return filled


def fill_empty_rankings(cases: Sequence[Case]) -> Sequence[Case]:
    """Retrieving no chunk is an empty ranking, which scores 0, unless chunks never carry ids."""
    if any(case.contexts for case in cases) and all(case.retrieved_ids is None for case in cases):
        return cases
    return [
        replace(case, retrieved_ids=())
        if case.contexts == () and case.retrieved_ids is None and case.relevant_ids
        else case
        for case in cases
    ]


def with_conversations(cases: Sequence[Case]) -> Sequence[Case]:
    """Group cases whose histories extend one another into a conversation, named after its last.

    A case joins one conversation only, so a common opening such as "Hello" does not merge all.
    """
    unnamed = [at for at, case in enumerate(cases) if case.conversation is None and case.question]
    if not any(cases[at].history for at in unnamed):
        return cases
    inferred = list(cases)
    # For the digest of each beginning, the last turns of the conversations that begin so.
    continued_by: dict[bytes, list[int]] = {}
    for at in sorted(unnamed, key=lambda at: -len(cases[at].history)):
        *earlier, own = _transcript_digests(cases[at])
        if continued_by.get(own):
            last = continued_by[own].pop()
            for each in (at, last):
                inferred[each] = replace(cases[each], conversation=f"up to {cases[last].id}")
        else:
            for beginning in earlier:
                continued_by.setdefault(beginning, []).append(at)
    return inferred


def _transcript_digests(case: Case) -> list[bytes]:
    """A digest of the transcript up to each of the user's messages."""
    turns = [*((turn.role, turn.content) for turn in case.history), ("user", case.question or "")]
    transcript, digests = sha256(), []
    for role, content in turns:
        if role != "system":
            transcript.update(msgspec.json.encode([role, content.strip()]))
        if role == "user":
            digests.append(transcript.digest())
    return digests


def typically_answered(case: Case) -> Case:
    """The case with made-up outputs of typical size: five chunks of 120 words, an answer of 80."""
    sentence = f"Case {case.id} " + " ".join(["words"] * 14) + ". "
    chunks = tuple(Chunk(f"{rank} {sentence * 8}") for rank in range(5))
    return replace(case, answer=sentence * 5, contexts=chunks, error=None)


def check_weights(cases: Sequence[Case]) -> tuple[Note, ...]:
    """Refuse weights that would make a mean meaningless, and note the cases that have none."""
    given = [case.weight for case in cases if case.weight is not None]
    if len(given) == len(cases) and not any(given):
        raise InputError("Every case has weight 0, so there is no mean. Check the weight column.")
    if misfits := [cases[at] for at in misfit_weights([case.weight for case in cases])]:
        first, usual = misfits[0], stated_or_usual_weights(cases)[cases.index(misfits[0])]
        has = "no weight" if first.weight is None else f"weight {first.weight:g}"
        raise InputError(
            f"Case '{first.id}' has {has}, while others have shares of traffic, so it would "
            f"outweigh them. Cases like it: {len(misfits):,} of {len(cases):,}. Give each its "
            f"share (the average is {usual:.2g}), or 0 to keep it out of the means."
            + (f" It asks: {first.question[:80]}" if first.question else "")
        )
    lacking = tuple(case.id for case in cases if case.weight is None) if given else ()
    if not lacking:
        return ()
    return (Note("Cases without a weight count once.", lacking),)


def case_notes(cases: Sequence[Case]) -> Iterator[Note]:
    """Notes on cases that can be scored, but probably not as their author meant."""
    answered = [case for case in cases if not case.failure]
    if answered:
        yield from _missing_outputs(answered)
        yield from _unmatched_ids(answered)
        yield from _missing_histories(answered)
        yield from _zero_weights(cases)


def _missing_outputs(cases: Sequence[Case]) -> Iterator[Note]:
    unread = list(dict.fromkeys(name for case in cases[:100] for name in _possible_outputs(case)))
    for field in ("answer", "contexts"):
        lacking = tuple(case.id for case in cases if getattr(case, field) is None)
        if 0 < len(lacking) < len(cases):
            message = f"{len(lacking):,} of {len(cases):,} cases lack `{field}`, which others have."
            yield Note(f"{message} Its metrics leave them out.", lacking)
        elif lacking and unread and (field == "answer" or cases[0].answer is not None):
            yield Note(
                f"There is no `{field}`, so its metrics are left out. If it is among "
                f"{', '.join(unread[:12])}, rename it, or for a file pass "
                f"--column {field}=HEADER."
            )


def _possible_outputs(case: Case) -> Iterator[str]:
    """The names of the metadata that could be an answer or chunks: a list, or several words."""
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


def _missing_histories(cases: Sequence[Case]) -> Iterator[Note]:
    """Histories are not rebuilt from earlier rows, which may be out of order or incomplete."""
    bare = [case for case in cases if case.conversation and case.question and not case.history]
    counts = Counter(case.conversation for case in bare)
    if ids := tuple(case.id for case in bare if counts[case.conversation] > 1):
        yield Note(
            f"{len(ids):,} cases share a conversation but have no `history`, so each is taken "
            "without its earlier turns. Give follow-up questions a `history`.",
            ids,
        )


def _zero_weights(cases: Sequence[Case]) -> Iterator[Note]:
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
