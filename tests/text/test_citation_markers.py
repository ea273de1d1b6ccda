import pytest
from hypothesis import given, strategies as st

from doryang.text.citations import read_citations

IDS = ("doc-7", "doc-1", "refund-policy")


def cited(answer, ids=IDS):
    return [citation.chunks for citation in read_citations(answer, ids).inline]


@pytest.mark.parametrize(
    ("marker", "chunks"),
    [
        ("[1]", [0]),
        ("[1][2]", [0, 1]),
        ("[1, 3]", [0, 2]),
        ("[1-3]", [0, 1, 2]),
        ("[^2]", [1]),
        ("[[2]]", [1]),
        ("【1】", [0]),
        ("【2†source】", [1]),
        ("［１，２］", [0, 1]),
        ("(Source 2)", [1]),
        ("(Passages 1 and 3)", [0, 2]),
        ("（来源：2）", [1]),
        ("[문서 3]", [2]),
        ("(출처: doc-7)", [0]),
        ("[doc-7]", [0]),
        ("[DOC-1; refund-policy]", [1, 2]),
        ("[doc-7, p. 12]", [0]),
        ("[1](doc-1)", [1]),
        ("[[3]](https://example.org/a)", [2]),
    ],
)
@pytest.mark.parametrize(
    "sentence", ["It is free {}.", "It is free.{}", "무료입니다{}.", "免费。{}"]
)
def test_markers_are_read_and_blanked(sentence, marker, chunks):
    answer = sentence.format(marker)
    assert cited(answer) == [(chunk,) for chunk in chunks]
    assert read_citations(answer, IDS).prose == sentence.format(" " * len(marker))


@pytest.mark.parametrize(
    "text",
    [
        "It was their [sic] fault",
        "See Smith [2019] and (2020), or (2) below (step 2)",
        "Write to [EMAIL], [PHONE_1], [REDACTED] or [NAME 2]",
        "Use `items[1]` here",
        "```\nitems[1]\n```",
        "Read x[1], row_ids[2], sys.argv[1], grid[0][1] and set total[2] = 3",
        "items[2] is the third. Use values[1], or print(data[3])",
        "세 번째 값은 items[2]입니다.",
        "It lies in [0, 1]",
        "- [x] done",
        "See [the site](https://example.org) and ![1](doc-7)",
    ],
)
def test_other_brackets_are_prose(text):
    assert cited(text) == []
    assert read_citations(text, IDS).prose == text


@pytest.mark.parametrize("marker", ["[4]", "[0]", "[doc-2]", "[shipping-policy]", "(Source 9)"])
def test_a_marker_may_name_no_chunk(marker):
    assert cited(f"It is free {marker}.") == [()]


@pytest.mark.parametrize("text", ["It covers damaged items[2].", "You may return items[2] today."])
def test_a_plain_word_that_could_name_a_list_still_cites(text):
    assert cited(text) == [(1,)]


def test_an_id_comes_before_a_rank():
    assert cited("Free [2], quick [1].", ["2", "9"]) == [(0,), (0,)]
    assert cited("Free [doc-2].", [None, None]) == [(1,)]
    assert cited("Free [2019].", ["a", "2019"]) == [(1,)]
    assert cited("Free [faq].", ["faq", "a", "faq"]) == [(0, 2)]


def test_a_link_keeps_its_words():
    found = read_citations("See the [refund rules](refund-policy).", IDS)
    assert [citation.chunks for citation in found.inline] == [(2,)]
    assert found.prose.split() == ["See", "the", "refund", "rules", "."]


@pytest.mark.parametrize(
    "closing",
    [
        "\n\nSources:\n[1] refund-policy\n[2] Fees (doc-7)",
        "\n\n**참고 자료**\n1. refund-policy\n2. doc-7",
        "\n\n[^1]: refund-policy\n[^2]: doc-7",
    ],
)
def test_a_closing_list_says_what_the_numbers_mean(closing):
    assert cited(f"Free [1]. Quick [2].{closing}") == [(2,), (0,)]
    assert read_citations(f"Free [1].{closing}", IDS).prose.split() == ["Free", "."]


@pytest.mark.parametrize(
    "closing", [" Sources: doc-7, doc-1", "\n来源：[1][2]", "\nSources\n- doc-7\n- doc-1"]
)
def test_a_closing_list_may_stand_alone(closing):
    found = read_citations(f"It is free.{closing}", IDS)
    assert ([each.chunks for each in found.listed], found.inline) == ([(0,), (1,)], [])
    assert found.prose.strip() == "It is free."


@pytest.mark.parametrize(
    "rest", ["- spinach\n- lentils", "- Spinach has much of it [1].\n- So do lentils [2]."]
)
def test_a_list_of_other_sources_is_prose(rest):
    found = read_citations(f"Iron is in many foods.\nSources:\n{rest}", IDS)
    assert not found.listed
    assert "lentils" in found.prose


@given(
    st.lists(st.sampled_from([*"[]()【】^,-:. \n`120a", "doc-7", "Sources:", "[1]"])).map("".join)
)
def test_any_text_keeps_its_positions(text):
    found = read_citations(text, IDS)
    assert len(found.prose) == len(text)
    assert all(found.prose[each.start] == " " for each in (*found.inline, *found.listed))


FILES = ("help/Fare Guide.pdf#page=1", "help/Fare Guide.pdf#page=4", "faq.md#pets", "약관.docx_3")


@pytest.mark.parametrize(
    ("marker", "chunks"),
    [
        ("[Fare Guide.pdf]", [(0, 1)]),
        ("[fare%20guide.pdf#page=4]", [(1,)]),
        ("[Fare Guide.pdf, p. 4]", [(1,)]),
        ("[Fare Guide.pdf#page=9]", [()]),
        ("[faq.md, 약관.docx]", [(2,), (3,)]),
        ("[faq.md#page=2][other/약관.docx]", [(2,), (3,)]),
        ("[faq.md#bikes]", [()]),
        ("【약관.docx】", [(3,)]),
        ("(faq.md)", [(2,)]),
        ("[faq.md](https://example.org/7)", [(2,)]),
        ("[guide.pdf]", [()]),
        ("[form.pdf](https://example.org/form.pdf)", []),
        ("(such as form.pdf)", []),
        ("[.pdf]", []),
    ],
)
def test_a_file_is_named_with_or_without_its_folder_and_page(marker, chunks):
    assert cited(f"It is free {marker}.", FILES) == chunks


@pytest.mark.parametrize("name", ["Fares (2nd ed).pdf", "https://example.org/a.html", "map.png"])
@pytest.mark.parametrize("label", ["{}: ", "Source: {}\n", "[{}] ", "## {}\n"])
def test_a_label_in_a_chunk_names_it(label, name):
    texts = ["See fares.pdf for more.", f"{label.format(name)}It is free."]
    [citation] = read_citations(f"It is free [{name}].", [None, None], texts).inline
    assert citation.chunks == (1,)
