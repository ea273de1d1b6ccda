"""The version of each of Doryang's judges, as fingerprints record it.

Raise one whenever that judge's verdicts or requests change, also through a dependency. The
golden-verdict test fails until you do. Prompts, rubrics and models are recorded separately.
"""

BUILTIN = "3"
LOCAL = "3"
LLM = "3"
EMBEDDER = "2"


def declared_version(model: str) -> str:
    """Of the judge that a `model` under `[[judges]]` names, unless that is a user's own code."""
    return {"builtin": BUILTIN, "local": LOCAL}.get(model.partition(":")[0], LLM)
