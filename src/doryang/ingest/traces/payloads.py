"""Questions, answers and chunks inside the JSON that frameworks wrap them in."""

import re
from typing import Any

import msgspec

from doryang.ingest.traces.parts import Asked
from doryang.records.cases import Chunk, Turn

_MAX_WRAPPERS = 6
_QUESTION_KEYS = (
    *("question", "query", "query_str", "user_input", "user_query", "user_message", "user_msg"),
    *("input", "inputs", "message", "messages", "query_bundle", "str_or_query_bundle", "prompt"),
    *("text", "q", "request", "body", "args", "kwargs"),
)
_HISTORY_KEYS = ("chat_history", "history")
_ANSWER_KEYS = (
    *("answer", "final_answer", "result", "response", "output", "outputs", "output_text"),
    *("generation", "reply", "completion", "response_txt", "messages", "message", "choices"),
    *("generations", "content", "text", "return_values"),
)
_SOURCE_KEYS = (
    *("documents", "docs", "contexts", "context", "source_documents", "source_nodes", "chunks"),
    *("nodes", "outputs", "output"),
)
_NO_ANSWER_KEYS = frozenset((*_QUESTION_KEYS, *_ANSWER_KEYS, *_SOURCE_KEYS, "response_gen"))
_TEXT_KEYS = ("page_content", "pageContent", "content", "text", "document")
_ID_KEYS = ("id", "id_", "chunk_id", "doc_id", "document_id")
_ROLES = {
    **dict.fromkeys(("user", "human", "humanmessage"), "user"),
    **dict.fromkeys(("assistant", "ai", "aimessage", "aimessagechunk", "model"), "assistant"),
    **dict.fromkeys(("system", "developer", "systemmessage"), "system"),
    **dict.fromkeys(("tool", "function", "toolmessage"), "tool"),
}
_TOOL_PARTS = ("tool_call", "tool_call_response", "tool_use", "tool_result")
_TEXT_PARTS = ("text", "input_text", "output_text")
# What stands in for content that was hidden, or streamed after the span had ended.
_NO_CONTENT = re.compile(r"__REDACTED__\Z|<[\w.]*(?: object|generator)\b[^\n]{0,200}>\Z")


def parse_if_json(value: Any) -> Any:
    """Decode text that is a JSON object, list or string. Any other value is returned as it is."""
    if type(value) is str and value[:1] in ("{", "[", '"'):
        try:
            return msgspec.json.decode(value)
        except (ValueError, RecursionError):
            pass
    return value


def _is_content(value: Any) -> bool:
    return type(value) is str and not _NO_CONTENT.match(value)


def question_in(value: Any, depth: int = 0) -> Asked | None:
    """The question and its history, from a text, a list of messages or a wrapping object."""
    if type(value) is str:
        return Asked(value) if value.strip() and _is_content(value) else None
    if depth > _MAX_WRAPPERS:
        return None
    if type(value) is list:
        if turns := turns_in(value):
            return last_question(turns)
        return next(filter(None, (question_in(item, depth + 1) for item in value[:3])), None)
    if type(value) is not dict:
        return None
    if turn := _turn(value):
        return last_question([turn])
    keys = [key for key in _QUESTION_KEYS if key in value] or (value if len(value) == 1 else ())
    for key in keys:
        inner = parse_if_json(value[key]) if key == "inputs" else value[key]
        if asked := question_in(inner, depth + 1):
            earlier = next((value[name] for name in _HISTORY_KEYS if value.get(name)), None)
            return Asked(asked.question, asked.history or _dialogue(turns_in(earlier)))
    return None


def answer_in(value: Any, depth: int = 0) -> str | None:
    """The answer, from a text, a list of messages or a wrapping object."""
    if type(value) is str:
        return value if _is_content(value) else None
    if type(value) in (int, float):
        return str(value)
    if depth > _MAX_WRAPPERS or not value:
        return None
    if type(value) is list:
        if turns := turns_in(value):
            return final_answer(turns)
        return None if type(value[0]) is str or _chunk(value[0]) else answer_in(value[0], depth + 1)
    if type(value) is not dict:
        return None
    if turn := _turn(value):
        return final_answer([turn])
    for key in _ANSWER_KEYS:
        if key in value and (answer := answer_in(value[key], depth + 1)) is not None:
            return answer
    return None


def is_structured_answer(value: Any) -> bool:
    """Whether it is the application's own object, with none of the frameworks' keys."""
    return type(value) is dict and bool(value) and _NO_ANSWER_KEYS.isdisjoint(value)


def chunks_in(value: Any, depth: int = 0) -> tuple[Chunk, ...] | None:
    if type(value) is list:
        chunks = [_text_chunk(item) if type(item) is str else _chunk(item) for item in value]
        found = tuple([chunk for chunk in chunks if chunk])
        return found if len(found) == len(value) else None
    if type(value) is dict and depth <= _MAX_WRAPPERS:
        for key in _SOURCE_KEYS:
            if key in value and (inner := chunks_in(value[key], depth + 1)) is not None:
                return inner
    return None


def chunk_of(text: Any, chunk_id: Any) -> Chunk:
    usable_id = type(chunk_id) in (str, int) and chunk_id not in ("", "__REDACTED__")
    return Chunk(text if _is_content(text) else "", str(chunk_id) if usable_id else None)


def turns_in(value: Any) -> list[Turn]:
    """The messages in a list. A call of a tool is a turn with the role `tool`."""
    return list(filter(None, map(_turn, value))) if type(value) is list else []


def last_question(turns: list[Turn]) -> Asked | None:
    for place in reversed(range(len(turns))):
        if turns[place].role == "user":
            question = turns[place].content
            return Asked(question, _dialogue(turns[:place])) if question.strip() else None
    return None


def final_answer(turns: list[Turn]) -> str | None:
    return turns[-1].content if turns and turns[-1].role == "assistant" else None


def _dialogue(turns: list[Turn]) -> tuple[Turn, ...]:
    """The user's and assistant's turns. System prompts and tools' results hold chunks."""
    return tuple([turn for turn in turns if turn.role in ("user", "assistant") and turn.content])


def _text_chunk(text: str) -> Chunk | None:
    """Some instruments write each document as JSON inside the JSON, or only print it."""
    if text.startswith(('{"node"', '{"lc"', '{"id"', '{"page_content"')):
        return _chunk(parse_if_json(text)) or Chunk(text)
    printed = text.startswith(("<NodeWithScore(", "NodeWithScore(", "page_content="))
    return None if printed else Chunk(text)


def _chunk(item: Any) -> Chunk | None:
    if type(item) is list and len(item) == 2:  # with its score
        item = item[0]
    if type(item) is not dict:
        return None
    inner = item.get("node") or item.get("kwargs")
    if type(inner) is dict:
        item = inner
    if "role" in item or "generation_info" in item or "message" in item:
        return None
    text = next((item[key] for key in _TEXT_KEYS if type(item.get(key)) is str), None)
    chunk = chunk_of(text, next((item[key] for key in _ID_KEYS if item.get(key) is not None), None))
    return chunk if text is not None or chunk.id else None


def _turn(item: Any) -> Turn | None:
    if type(item) is list and len(item) == 2:
        item = {"role": item[0], "content": item[1]}
    if type(item) is not dict:
        return None
    role = item.get("role") or item.get("type")
    inner = item.get("kwargs") or item.get("data")  # LangChain's two ways to write a message
    if type(inner) is dict:
        if role == "constructor" and type(path := item.get("id")) is list and path:
            role = path[-1]
        item = inner
    if type(role) is not str or (role := _ROLES.get(role.lower())) is None:
        return None
    content = item.get("content") or item.get("parts") or item.get("blocks")
    if type(content) is list:
        parts = [part if type(part) is dict else {"text": part} for part in content]
        if any(part.get("type") in _TOOL_PARTS for part in parts):
            role = "tool"
        text_parts = (part for part in parts if part.get("type", "text") in _TEXT_PARTS)
        texts = (part.get("text") or part.get("content") for part in text_parts)
        content = "\n".join([text for text in texts if type(text) is str])
    if item.get("tool_calls"):
        role = "tool"
    if content == "__REDACTED__":
        return None
    return Turn(role, content if type(content) is str else "")
