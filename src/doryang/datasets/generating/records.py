"""What came of generating cases from a corpus."""

from msgspec import Struct

from doryang.records.runs import Usage

SINGLE, MULTI, UNANSWERABLE = "single-chunk", "multi-chunk", "unanswerable"

REASONS = {
    "declined": "the model found no such question in the chunks",
    "personal_data": "it holds or needs personal data",
    "wrong_language": "it is not in the language of its chunks",
    "not_standalone": "it makes no sense without the chunks at hand",
    "duplicate": "an earlier question asks the same",
    "unsupported": "its chunks do not support its reference",
    "not_answered": "its chunks or its reference do not answer it",
    "one_chunk_suffices": "one chunk answers a multi-chunk question",
    "ambiguous": "another chunk answers it differently",
    "answerable": "the corpus answers an unanswerable question",
    "call_failed": "a model or judge gave no usable reply",
}


class Rejection(Struct, frozen=True):
    kind: str
    reason: str
    """A key of `REASONS`."""
    detail: str = ""
    """The redacted question, or why the call failed."""


class KindCount(Struct, frozen=True):
    kind: str
    wanted: int
    written: int


class Generated(Struct, frozen=True, kw_only=True):
    path: str | None
    """`None` where no question passed, so that nothing was written."""
    model: str
    cases: int
    shortfall: int
    kinds: tuple[KindCount, ...]
    chunks: int
    gold_chunks: int
    """How many different chunks are gold for some case."""
    chunks_file: str | None
    """The chunks that a folder was cut into."""
    rejected: dict[str, int]
    """By reason, commonest first."""
    rejections: tuple[Rejection, ...]
    usage: tuple[Usage, ...]
    notes: tuple[str, ...]

    @property
    def exit_status(self) -> int:
        return 1 if self.shortfall else 0
