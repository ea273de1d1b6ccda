"""What a judge must provide."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol, runtime_checkable

from doryang.judges.function_hashes import function_hash
from doryang.records.cases import Case
from doryang.records.runs import JudgeIdentity
from doryang.records.verdicts import Verdicts

Task = tuple[Case, frozenset[str]]
"""A case, and the aspects of it to judge."""

PREFERENCE = "preference"
"""The aspect of a pairwise comparison, which a judge gives with its method `prefer`."""


class Judge(Protocol):
    """Reads cases and gives verdicts, from which the metrics are computed.

    For a judge of your own, subclass it with `name`, `aspects` and `judge`. Pass an instance, as in
    `evaluate(rows, judges=[Mine()])`, or set `model = "python:module:Mine"` under `[[judges]]`.
    It sits on the panel of every metric whose aspects it offers.

    | Aspect | Verdict | For example for |
    |---|---|---|
    | `answer_support` | `Grounding` of the answer in the chunks | `faithfulness` |
    | `reference_support` | `Grounding` of the reference in the chunks | `context_recall` |
    | `answer_in_reference` | `Grounding` of the answer in the reference | `correctness_precision` |
    | `reference_in_answer` | `Grounding` of the reference in the answer | `correctness_recall` |
    | `chunk_usefulness` | `Usefulness` of each chunk | `context_precision` |
    | `relevancy` | `Rating` of how well the question is addressed | `answer_relevancy` |
    | `abstention` | `Rating`: 1 where the answer declines, else 0 | `abstention_rate` |
    | `rubric:NAME` | `Rating` on that rubric | The rubric |

    A judge is asked only about cases that were answered and have the fields that it needs, and
    about chunks only where one has text. An exception, or a verdict that is missing, miscounted or
    out of range, makes the score `judge_failed`.

    The same-family check covers it once it has a `family` under `[[judges]]`, or `identify` gives
    a `family`, `model` or `served`. An attribute `same_family_reason` states an exception.
    """

    name: str
    """What results call it."""
    aspects: Mapping[str, tuple[str, ...]]
    """Each aspect on offer, with the case fields that this judge needs for it."""
    batch_size: int = 16
    """The most tasks to pass to one call of `judge`."""
    concurrency: int = 1
    """The most calls of `judge` to have under way."""

    async def judge(self, tasks: Sequence[Task]) -> list[Verdicts]:
        """For each pair of a case and its aspects, a dict of each aspect's verdict."""

    async def identify(self) -> JudgeIdentity:
        """What the fingerprint records. It is asked before the first verdict.

        By default, the version is a hash of the class's code and of the object's attributes.
        Override it if they hold a key, a counter or a cache, or to name the model that you call.
        """
        return JudgeIdentity(self.name, function_hash(self))

    async def close(self) -> None:
        """Release connections and models. It is called after the last verdict."""
        return


@runtime_checkable
class SelectiveJudge(Protocol):
    """A judge with parts, such as prompts or an embedder, that only some aspects use."""

    def embeds(self, aspects: Collection[str]) -> bool:
        """Whether any of these aspects uses the embedder."""
        ...

    async def identify(self, aspects: Collection[str] | None = None) -> JudgeIdentity:
        """Its identity, without the parts that these aspects do not use."""
        ...
