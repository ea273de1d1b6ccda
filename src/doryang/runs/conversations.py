"""Which cases are turns of one conversation."""

from collections.abc import Sequence
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from doryang.records.cases import Case


def with_conversations(cases: Sequence[Case]) -> Sequence[Case]:
    """Cases whose histories extend one another get a conversation, named after its last case.

    A case joins one conversation only, so a common opening such as "Hello" does not merge all.
    """
    unnamed = [at for at, case in enumerate(cases) if case.conversation is None and case.question]
    if not any(cases[at].history for at in unnamed):
        return cases
    inferred = list(cases)
    awaited: dict[bytes, list[int]] = {}
    for at in sorted(unnamed, key=lambda at: -len(cases[at].history)):
        *earlier, own = _asked_so_far(cases[at])
        if awaited.get(own):
            last = awaited[own].pop()
            for each in (at, last):
                inferred[each] = replace(cases[each], conversation=f"up to {cases[last].id}")
        else:
            for beginning in earlier:
                awaited.setdefault(beginning, []).append(at)
    return inferred


def _asked_so_far(case: Case) -> list[bytes]:
    """A digest of the transcript up to each of the user's messages."""
    turns = [*((turn.role, turn.content) for turn in case.history), ("user", case.question or "")]
    transcript, digests = sha256(), []
    for role, content in turns:
        if role != "system":
            transcript.update(msgspec.json.encode([role, content.strip()]))
        if role == "user":
            digests.append(transcript.digest())
    return digests
