"""What redaction misses, what it wrongly masks, and what it costs.

Invented values, in model-written spellings, are planted in real queries from Banking77 (PolyAI)
and paraKQC (Cho et al.). Each spelling is drawn 50 times, and a partly masked value is a miss. The
240 held-out spellings and 240 look-alikes were written after the patterns and are for reporting
only: changing a pattern for one of them moves it to the development set.

Of held-out values, 4% of ids and accounts are missed, 3% of cards, and at most 0.1% of the kinds
that docs/benchmarks.md does not name. Three quarters of the wrongly masked look-alikes are
capitalised words that are read as a name, as in "I am International". Nothing is masked in
Banking77, paraKQC and XQuAD as they are.
"""

import random
import re
import string
import time
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from itertools import cycle, islice

from benchmarks.shared.data import read_rows
from benchmarks.text.redaction_held_out import HELD_OUT, HELD_OUT_HARMLESS
from benchmarks.text.redaction_spellings import DEVELOPMENT, DEVELOPMENT_HARMLESS
from doryang.text.redaction import Redactor, without_values

DRAWS = 50
CORPORA = (
    "banking77/queries",
    "parakqc_ko/queries",
    "xquad_en/corpus",
    "xquad_en/questions",
    "scifact/corpus",
    "scifact/queries",
)
SIGNS = {
    "#": string.digits,
    "^": "23456789",
    "~": string.ascii_lowercase,
    "§": string.ascii_letters + string.digits,
    "¶": string.ascii_uppercase + string.digits,
    "¤": "0123456789abcdef",
    "＃": "０１２３４５６７８９",
}
HOSTILE = (
    *("1", "1 ", "1-", "1.", "a.", "a@", "1:", "password=", "token.", "sk-", "AB12 ", "://a:"),
    *(
        "I am Ann ",
        "1 Oak St ",
        "dob 1/1/90 ",
        "one ",
        "저는 김민수",
        "가로 1 ",
        "user a pass ",
        "+1 2",
    ),
)
REDACTOR = Redactor(lambda: b"benchmark")


def invent(shape: str, rng: random.Random) -> str:
    """`SIGNS` are drawn; B is a date of birth in braces, L a Luhn digit and KK an IBAN's check."""
    birth = f"{rng.randint(50, 99)}{rng.randint(1, 12):02}{rng.randint(1, 28):02}"
    value = "".join(rng.choice(SIGNS.get(sign, sign)) for sign in shape.replace("{B}", birth))
    if "{L}" in value:
        digits = [int(sign) for sign in reversed(value) if sign.isdigit()]
        total = sum(sum(divmod(d * w, 10)) for d, w in zip(digits, cycle((2, 1))))
        value = value.replace("{L}", str(-total % 10))
    if "{KK}" in value:
        country, account = value.split("{KK}")
        number = "".join(str(int(sign, 36)) for sign in f"{account}{country}00" if sign.isalnum())
        value = f"{country}{98 - int(number) % 97:02}{account}"
    return value


def plant(spelling: str, queries: dict[bool, list[str]], rng: random.Random) -> list[str]:
    """The text in pieces, of which every second one is a value."""
    pieces = re.split("[«»]", spelling.replace("⏎", "\n"))
    pieces[1::2] = [invent(shape, rng) for shape in pieces[1::2]]
    query = rng.choice(queries[bool(re.search("[가-힣]", spelling))])
    if rng.random() < 0.5:
        pieces[0] = f"{query} {pieces[0]}"
    else:
        pieces[-1] = f"{pieces[-1]} {query}"
    return pieces


def is_gone(pieces: list[str]) -> bool:
    """Whether no letter or digit of any value is left: a partly masked value is a miss."""
    text = "".join(pieces)
    kept = re.split("<[A-Z]+>", without_values(REDACTOR.redact(text)))
    match = re.fullmatch("(.+?)".join(map(re.escape, kept)), text, re.DOTALL)
    masked = {place for group in range(1, len(kept)) for place in range(*match.span(group))}
    in_value = [number % 2 for number, piece in enumerate(pieces) for _ in piece]
    return all(
        place in masked for place, sign in enumerate(text) if in_value[place] and sign.isalnum()
    )


def report_misses(title: str, spellings: dict[str, str], queries: dict[bool, list[str]]) -> None:
    rng = random.Random(0)
    print(f"\n{title}: missed, of {DRAWS} draws for each spelling")
    missed = total = 0
    for kind, lines in spellings.items():
        misses = defaultdict(list)
        for spelling in lines.splitlines():
            for _ in range(DRAWS):
                planted = plant(spelling, queries, rng)
                if not is_gone(planted):
                    misses[spelling].append(planted[1])
        count, drawn = sum(map(len, misses.values())), DRAWS * len(lines.splitlines())
        missed, total = missed + count, total + drawn
        print(f"  {kind:8} {count:4} of {drawn:4}  {count / drawn:6.1%}")
        for spelling, values in misses.items():
            print(f"      {len(values):3}  {spelling}   e.g. {values[0]}")
    print(f"  {'all':8} {missed:4} of {total:4}  {missed / total:6.1%}")


def report_harmless(title: str, lines: str, queries: dict[bool, list[str]]) -> None:
    rng = random.Random(0)
    spellings = lines.splitlines()
    texts = [(one, "".join(plant(one, queries, rng))) for one in spellings for _ in range(DRAWS)]
    masked = Counter(spelling for spelling, text in texts if REDACTOR.redact(text) != text)
    print(f"\n{title}: {masked.total()} of {len(texts)} wrongly masked")
    for spelling, count in masked.items():
        print(f"      {count:3}  {spelling}")


def report_corpus(name: str, texts: list[str]) -> None:
    changed = [(a, b) for a, b in zip(texts, REDACTOR.redact_all(texts), strict=True) if a != b]
    print(f"  {name}: {len(changed)} of {len(texts)} texts changed")
    for text, redacted in changed:
        old, new = text.split(), without_values(redacted).split()
        for change, left, right, start, end in SequenceMatcher(None, old, new).get_opcodes():
            if change != "equal":
                print("      ", *old[max(0, left - 2) : right], "->", *new[start:end])


def cpu_seconds(texts: list[str]) -> float:
    started = time.process_time()
    REDACTOR.redact_all(texts)
    return time.process_time() - started


def report_cost(queries: dict[bool, list[str]]) -> None:
    rng = random.Random(0)
    spellings = "\n".join(DEVELOPMENT.values()).splitlines()
    # The letters keep the queries distinct, so that each is really read.
    log = [
        f"{query} {''.join(rng.choices(string.ascii_lowercase, k=5))}"
        if place % 50
        else "".join(plant(rng.choice(spellings), queries, rng))
        for place, query in enumerate(islice(cycle(queries[False] + queries[True]), 1_000_000))
    ]
    print(f"\nA million queries, 2% with a value: {cpu_seconds(log):.1f} CPU seconds")
    small, large = (
        sum(cpu_seconds([unit * (size // len(unit))]) for unit in HOSTILE)
        for size in (25_000, 100_000)
    )
    print(f"Hostile texts, four times as long: {large / small:.1f} times the CPU time")


def main() -> None:
    corpora = {
        name: [row.get("text") or row["question"] for row in read_rows(name)] for name in CORPORA
    }
    queries = {False: corpora["banking77/queries"], True: corpora["parakqc_ko/queries"]}
    report_misses("Development spellings", DEVELOPMENT, queries)
    report_misses("Held-out spellings", HELD_OUT, queries)
    report_harmless("Development look-alikes", DEVELOPMENT_HARMLESS, queries)
    report_harmless("Held-out look-alikes", HELD_OUT_HARMLESS, queries)
    print("\nEverything masked in the corpora as they are; some of it is rightly masked")
    for name, texts in corpora.items():
        report_corpus(name, texts)
    report_cost(queries)


if __name__ == "__main__":
    main()
