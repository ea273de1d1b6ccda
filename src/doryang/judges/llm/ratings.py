"""Calls whose verdict is one choice: a rubric's level, or the better of two answers.

They judge a whole, so input that is too long fails rather than being split.
"""

from doryang.judges.llm.asking import Asker, case_sections
from doryang.judges.llm.replies import TEXT_SCHEMA, enum_schema, number_up_to, object_schema
from doryang.records.cases import Case
from doryang.records.settings import RubricSettings
from doryang.records.verdicts import Rating

_REPLY_TOKENS = 200
_DEFAULT_LEVELS = (
    "It does not meet the criterion at all.",
    "It meets little of the criterion.",
    "It meets about half of the criterion.",
    "It meets the criterion, with small faults.",
    "It meets the criterion fully.",
)
_PREFERENCES = {"first": 1.0, "second": 0.0, "tie": 0.5}
_PREFERENCE = object_schema(reasoning=TEXT_SCHEMA, better=enum_schema(_PREFERENCES))


async def rate(asker: Asker, rubric: RubricSettings, case: Case) -> Rating:
    levels = rubric.levels or _DEFAULT_LEVELS
    scale = "\n".join(f"{number}: {level}" for number, level in enumerate(levels, 1))
    reply = await asker.ask(
        "rubric",
        # Some providers refuse an empty message, as no chunks at all would give.
        case_sections(case, rubric.reads) or [(field, "") for field in rubric.reads],
        object_schema(reasoning=TEXT_SCHEMA, rating=number_up_to(len(levels))),
        _REPLY_TOKENS,
        f"Criterion: {rubric.criteria}\n\nLevels, from worst to best:\n{scale}",
    )
    return Rating((reply["rating"] - 1) / (len(levels) - 1), reply["reasoning"])


async def compare(asker: Asker, case: Case, first: str, second: str) -> Rating:
    sections = case_sections(case, ["contexts", "question", "reference"])
    sections += [("first_answer", first), ("second_answer", second)]
    reply = await asker.ask("pairwise", sections, _PREFERENCE, _REPLY_TOKENS)
    return Rating(_PREFERENCES[reply["better"]], reply["reasoning"])
