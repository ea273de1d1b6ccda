"""A language model as judge: its prompts, the reading of its replies, and its verdicts."""

from typing import TYPE_CHECKING, Any

from doryang.judges.llm.prompt_files import copy_prompts

if TYPE_CHECKING:
    from doryang.judges.llm.judge import ModelJudge

__all__ = ["ModelJudge", "copy_prompts"]


def __getattr__(name: str) -> Any:
    # Every command reads the built-in rubrics; only some need the judge and numpy.
    if name == "ModelJudge":
        from doryang.judges.llm.judge import ModelJudge

        return ModelJudge
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
