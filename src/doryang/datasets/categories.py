"""Decides which columns of a log hold categories, and are safe to commit with a case set.

A column is left out if its name points to a person, a session, a secret or free text; if a value
is personal data, an id, a date, a measurement, a list or a long text; or if its values hardly
repeat. These rules cannot know that a column `handler` holds a few people's names. `--without`
drops such a column, and `--column segment=HEADER` keeps one that was left out.
"""

import re
from array import array
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doryang.files import as_name, as_text
from doryang.text import SECRET_FIELD

_MOST_VALUES = 200
_MOST_EXPECTED = 5000
"""For a column that is named like a category, such as `topic` or `plan`."""
_LONGEST_VALUE = 60
_FEW_VALUES = 5

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_A-Za-z]+")
_PEOPLE = (
    "user|usr|customer|client|member|account|visitor|person|employee|patient|student|author|"
    "sender|caller|requester|asker|owner|agent|assignee|by|from|login|handle|nick|contact|"
    "session|sess|conversation|conv|thread|chat|trace|span|request|cookie|token|key|hash"
)
_IDENTIFYING = re.compile(
    rf"(?:^| )(?:{_PEOPLE})s?(?: ?(?:id|no|num|number|name|code|ref))?$"
    r"|(?:^| )(?:ids?|[usc]id|[ug]uid|ip|addr|address|e?mail|phone|tel|mobile|"
    r"(?:first|last|full|sur)?name)$"
    r"|(?:사용자|고객|회원|세션|작성자|질문자|담당자|상담원|상담사|계정) ?(?:명|번호)?$"
    r"|(?:아이디|이름|성명|닉네임|이메일|전화번호|연락처|주소|사번|학번)$"
)
_CONFIDENTIAL = re.compile(
    r"(?:^| )(?:ssn|rrn|tin|otp|dob|iban|pin|pw|pwd|passport|social security|national insurance|"
    r"birth(?:day|date)?|credentials?|pass(?:word|code)|(?:security|verification|access) code|"
    r"(?:card|tax|licen[cs]e)(?= (?:no|num|number)))(?: (?:no|num|number|code|date|last|value))?$"
    r"|(?:주민|등록|여권|카드|계좌|인증|면허|핀) ?번호$|생년월일$|생일$"
)
_CATEGORY_NAME = re.compile(
    r"(?:topic|intent|category|segment|label|type|product|model|plan|tier|impact|priority|channel|"
    r"queue|team|department|region|country|language|app|service|feature|주제|의도|유형|분류|등급|"
    r"카테고리)(?: ?(?:id|name|key))?$"
)
_TEXT = re.compile(
    r"(?:^| )(?:answer|response|reply|output|completion|contexts?|reference|truth|comments?|notes?|"
    r"text|message|query|question|input|prompt|content|body|subject|title|summary|description|"
    r"error|history|답변|응답|내용|메모|제목|질문)$"
)
_DATE = re.compile(r"\d{4}[-./] ?\d\d?\b|\d\d?[-./]\d\d?[-./]\d\d|\d\d?:\d\d")
_FRACTION = re.compile(r"-?\d*\.\d{3,}")
_OPAQUE = re.compile(
    r"(?=.*\d)[0-9a-f-]{16,}|.*\d{6}.*|(?:u|uid|user|usr|cust|customer|sess|session)[-_]?\d+",
    re.IGNORECASE,
)


class CategoryColumn:
    """One column, read as codes until a value shows that it holds no categories."""

    def __init__(self, header: str, redact: Callable[[str], str], *, stated: bool = False) -> None:
        """A `stated` column is one that the user declares a category: any value is kept."""
        self._redact, self._stated = redact, stated
        self._codes = array("h")
        self._code_of: dict[str, int] = {}
        self._values: dict[str, int] = {}
        words = " ".join(_WORDS.findall(header)).casefold()
        self._expected = stated or bool(_CATEGORY_NAME.search(words))
        self.why_left_out = None if self._expected else _unsafe_name(words)
        self.name = header if stated else redact(header)
        if self.name != header:
            self.why_left_out = "its name holds personal data"
        elif not stated and (SECRET_FIELD.search(header.strip()) or _CONFIDENTIAL.search(words)):
            self.why_left_out = "its name says that it holds secrets or personal data"

    def add(self, row: int, value: Any) -> None:
        if isinstance(value, list | tuple | dict):
            self.why_left_out = "it holds lists or objects"
            return
        text = value if type(value) is str else as_text(value)
        if (code := self._code_of.get(text)) is None:
            name = as_name(text)
            if reason := self._unsafe_value(name):
                self.why_left_out = reason
                return
            name = self._redact(name)
            code = self._code_of[text] = self._values.setdefault(name, len(self._values) + 1)
        if len(self._codes) < row:
            self._codes.frombytes(bytes(2 * (row - len(self._codes))))
        self._codes.append(code)

    def _unsafe_value(self, value: str) -> str | None:
        if len(self._code_of) >= (_MOST_EXPECTED if self._expected else _MOST_VALUES):
            return f"it has more than {len(self._code_of):,} values"
        if self._stated:
            return None
        if len(value) > _LONGEST_VALUE * (1 if " " in value else 2):
            return "it holds free text"
        if _DATE.match(value) or _FRACTION.fullmatch(value):
            return "it holds dates or measurements"
        if _OPAQUE.fullmatch(value) or self._redact(value) != value:
            return "it holds ids or personal data"
        return None

    def finish(self, rows: int) -> tuple[NDArray[np.int16], list[str | None]]:
        """Each row's code, and the value of each code."""
        codes = np.zeros(rows, np.int16)
        codes[: len(self._codes)] = self._codes
        if not self._expected and len(self._values) > max(_FEW_VALUES, np.count_nonzero(codes) / 3):
            self.why_left_out = self.why_left_out or "its values hardly repeat"
        return codes, [None, *self._values]


def _unsafe_name(words: str) -> str | None:
    if _IDENTIFYING.search(words):
        return "its name says that it identifies people or sessions"
    return "its name says that it holds free text" if _TEXT.search(words) else None
