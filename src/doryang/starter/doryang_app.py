"""Connects Doryang to your application. Replace the body of `answer` with a call to it."""


def answer(question: str) -> dict[str, object]:
    """Return any of answer, contexts, retrieved_ids and cited_ids. It may be async."""
    chunk = {"id": "returns", "text": "Unused items can be returned within 30 days."}
    return {"answer": chunk["text"], "contexts": [chunk], "cited_ids": [chunk["id"]]}
