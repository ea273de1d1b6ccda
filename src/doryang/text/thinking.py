"""Finds the reasoning that a model writes before its answer, such as a `<think>` block."""

import re

_NAME = "think(?:ing)?|thoughts?|reasoning|scratchpad"
_TAG = re.compile(
    rf"```.*?```|`[^`\n]+`|<(/?)(?:\w+:)?(?:{_NAME})(?: [^<>\n]{{0,80}})?>|[\[◁](/?)think[\]▷]",
    re.IGNORECASE | re.DOTALL,
)
_MAY_THINK = re.compile(r"[<\[◁]/?(?:\w+:)?(?:th|rea|scr)", re.IGNORECASE)


def blank_thinking(answer: str) -> str:
    """The answer with spaces for its thinking blocks, so that positions in it still hold.

    A block may lack its opening tag, which chat templates put in the prompt. One that opens a line
    may lack its closing tag, because the model ran out of tokens. A tag in code is only text.
    """
    if not _MAY_THINK.search(answer):
        return answer
    kept, done, opened = [], 0, None
    for tag in _TAG.finditer(answer):
        if tag[0].startswith("`"):
            continue
        if not (tag[1] or tag[2]):
            opened = tag.start() if opened is None else opened
        elif opened is not None or not done:
            start = opened or 0
            kept += [answer[done:start], " " * (tag.end() - start)]
            done, opened = tag.end(), None
    if opened is not None and not answer[done:opened].rpartition("\n")[2].strip():
        return "".join([*kept, answer[done:opened]]).ljust(len(answer))
    return "".join([*kept, answer[done:]])


def without_thinking(answer: str) -> str:
    """The answer with its thinking blocks removed, so positions in it differ."""
    blanked = blank_thinking(answer)
    return answer if blanked == answer else blanked.strip()
