"""The examples are model-written."""

import pytest
from hypothesis import given, settings, strategies as st

from doryang.text import blank_thinking, read_sentences, without_thinking


def read(text):
    return [(text[found.start : found.end], found.standalone) for found in read_sentences(text)]


def test_a_row_carries_its_headers_and_keeps_its_position():
    text = "Rooms:\r\n\r\n| Room | **Beds** | Balcony |\r\n|:--|--:|---|\r\n"
    text += "| A\\|B | 2 | no |\r\nAsk us."
    assert read(text) == [
        ("Rooms:", "Rooms:"),
        ("| A\\|B | 2 | no |", "Room: A|B, Beds: 2, not Balcony"),
        ("Ask us.", "Ask us."),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[{"room": "Loft", "maxGuests": 4}, {"room": "Den", "has_tv": false, "note": ', None),
        ("{'room': 'Loft', 'maxGuests': 4}\n{'room': 'Den', 'has_tv': False, 'x': None}", None),
        (
            '{"hotel": "Alba", "pool": {"heated": true}, "pets": ["cats", "dogs"]}',
            ["hotel: Alba", "Alba pool, heated", "Alba, pets: cats, dogs"],
        ),
        (
            '{"\\uac1d\\uc2e4": "\\ub2e4\\ub77d", "\\uc870\\uc2dd": false}',
            ["객실: 다락, 조식 아님"],
        ),
        (
            '{"text": "Say \\"hi\\" at the door.\\nThen wait for the porter."}',
            ['Say "hi" at the door.', "Then wait for the porter."],
        ),
    ],
)
def test_a_record_carries_its_keys(text, expected):
    found = [wording for _, wording in read(text)]
    assert found == (expected or ["room: Loft, max Guests: 4", "room: Den, not has tv"])


def test_a_phrase_in_a_list_keeps_its_lead_in():
    text = "The kit has:\n- two pegs\n- Tools\n  - a mallet\n"
    text += "- Each of the poles folds.\n\n준비물\n• 우산"
    assert [wording for _, wording in read(text)] == [
        "The kit has:",
        "The kit has: two pegs",
        "The kit has: Tools",
        "The kit has, Tools: a mallet",
        "Each of the poles folds.",
        "준비물",
        "준비물: 우산",
    ]


@pytest.mark.parametrize("rule", ["| --- | --- |", "--- | ---", "|:-:|-|"])
def test_any_spelling_of_a_rule_makes_a_table(rule):
    assert read(f"Rooms\n\nRoom | Beds\n{rule}\nLoft | 2")[1:] == [
        ("Loft | 2", "Room: Loft, Beds: 2")
    ]


def test_a_record_in_a_fence_is_read_without_the_fence():
    assert read('```json\n{"beds": 2}\n```') == [('"beds": 2', "beds: 2")]


def test_escapes_are_decoded():
    text = r"Tea &amp; cake cost \$4 at the caf\u00e9."
    assert read(text) == [(text, "Tea & cake cost $4 at the café.")]


def test_bare_lines_are_a_list_and_not_headings():
    kinds = [found.kind for found in read_sentences("Pegs\nPoles\nRope\nAll fit in the bag.")]
    assert kinds == ["prose"] * 4


_PIECES = [
    "| a | 1 |",
    "|---|---|",
    "\n",
    "\r",
    "- ",
    "# ",
    "  ",
    '{"k":',
    '"v"',
    "[",
    "]",
    "}",
    ",",
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.lists(st.sampled_from([*_PIECES, '"It is a word."', "가", "7", "\\u12", "> ", "```", "---"]))
)
def test_sentences_are_in_order_and_inside_any_text(pieces):
    text = "".join(pieces)
    spans = [(found.start, found.end) for found in read_sentences(text)]
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    assert edges == sorted(edges)
    assert all(start < end for start, end in spans)


@pytest.mark.parametrize(
    "answer",
    [
        "<think>Perhaps nine?</think>At ten.",
        "<Thinking>\n아홉 시인가?\n</Thinking>\n\nAt ten.",
        "The template opened the block.\n</think>\nAt ten.",
        "[THINK]Hm.[/THINK]At ten.",
        "At ten.\n<reasoning>It ran out of",
    ],
)
def test_thinking_is_blanked_in_place(answer):
    assert without_thinking(answer) == "At ten."
    assert blank_thinking(answer).index("At ten.") == answer.index("At ten.")


@pytest.mark.parametrize(
    "answer", ["Put `<think>` before `</think>`.", "The <think> tag opens it."]
)
def test_a_tag_that_is_talked_about_stays(answer):
    assert blank_thinking(answer) == answer
