import pytest
from msgspec.structs import replace
from support.proofs import Bench, demo_answers

from doryang.gate.records import Rule
from doryang.gate.rules.defects import DEFECTS
from doryang.gate.rules.defects.donors import Donors
from doryang.gate.rules.defects.phrases import PHRASES
from doryang.gate.rules.proposals import propose_rules
from doryang.records.cases import Case, Chunk
from doryang.records.scores import Score, scored
from doryang.text import is_refusal

KINDS = {kind.name: kind for kind in DEFECTS}
FAITHFUL = Rule(metric="faithfulness", kind="floor", limit=0.8)


@pytest.fixture(scope="module")
def demo():
    return demo_answers()


def plant(name, cases):
    return KINDS[name].plant(cases, Donors(cases))


def judged_as(healthy_cases, damaged_score):
    def alter(cases, scores):
        pairs = enumerate(zip(cases, scores["faithfulness"], strict=True))
        altered = [s if c in healthy_cases else damaged_score(at, s) for at, (c, s) in pairs]
        return {"faithfulness": altered}

    return alter


def test_the_demos_proposals_are_sound_and_catch_every_defect(demo):
    bench = Bench(demo)
    rules, defects = bench.prove(*propose_rules(bench.healthy))
    assert {rule.verdict for rule in rules} == {"sound"}
    assert [defects.pop(name).damaged for name in ("wrong_tool", "wrong_route")] == [0, 0]
    assert len(defects) == 11
    assert all(defect.caught_by and defect.smallest_share < 0.2 for defect in defects.values())
    hit = next(rule for rule in rules if rule.metric == "hit@5")
    assert "ranking_reversed" in hit.missed
    assert hit.under_defects["ranking_reversed"] == pytest.approx(hit.mean)


@pytest.mark.parametrize("name", sorted(KINDS.keys() - {"wrong_tool", "wrong_route"}))
def test_damage_is_repeatable_consistent_and_in_the_cases_language(demo, name):
    demo = [replace(c, retrieved_ids=tuple(chunk.id for chunk in c.contexts)) for c in demo]
    planted, donors = plant(name, demo), Donors(demo)
    assert planted == plant(name, demo)
    assert len(planted) > 60
    for at, case in planted.items():
        assert (case.id, case.relevant_ids) == (demo[at].id, demo[at].relevant_ids)
        if name != "failures":
            assert case.retrieved_ids == tuple(chunk.id for chunk in case.contexts)
            assert case.contexts or not demo[at].contexts
            assert name == "wrong_citations" or set(case.cited_ids) <= set(case.retrieved_ids)
            assert donors.language(case) == donors.language(demo[at])


@pytest.mark.parametrize(
    ("answer", "negated"),
    [
        ("The gate is open. You can't park [1].", "The gate is not open. You can park [1]."),
        ("주차는 무료입니다. 환불할 수 없습니다.", "주차는 무료가 아닙니다. 환불할 수 있습니다."),
        ("駐車場は無料です。", "駐車場は無料ではありません。"),
        ("周一可以借书。", "周一不可以借书。"),
        ("Das Museum ist auf dem Berg.", "Das Museum ist nicht auf dem Berg."),
    ],
)
def test_negation(answer, negated):
    assert plant("negation", [Case(id="a", answer=answer)])[0].answer == negated


@pytest.mark.parametrize("language", PHRASES)
def test_each_language_is_refused_in_its_own_words(language):
    phrases = PHRASES[language]
    case = Case(id="a", answer=" ".join(phrases.inventions))
    assert plant("refusals", [case])[0].answer == phrases.refusal
    assert is_refusal(phrases.refusal)


def test_numbers_change_but_not_citations_codes_or_scripts():
    cases = [Case(id="a", answer="Gate B12 opens at 9 [3]."), Case(id="b", answer="السعر ٥ يورو")]
    latin, arabic = (case.answer for case in plant("changed_numbers", cases).values())
    assert latin in [f"Gate B12 opens at {hour} [3]." for hour in range(2, 9)]
    assert arabic.split()[1] in "٢٣٤٦٧٨٩"


def test_a_pure_retriever_is_proved_on_its_ids(demo):
    cases = [
        replace(c, answer=None, contexts=None, retrieved_ids=tuple(k.id for k in c.contexts))
        for c in demo
    ]
    (rule,), defects = Bench(cases, "mrr").prove(Rule(metric="mrr", kind="floor", limit=0.7))
    assert rule.caught == ("gold_dropped", "junk_added", "ranking_reversed", "retrieval_collapsed")
    assert (defects["negation"].damaged, defects["failures"].caught_by) == (0, ())


def test_gold_is_found_by_its_wording_where_there_are_no_ids(demo):
    bare = {"relevant_ids": None, "retrieved_ids": None, "cited_ids": None}
    cases = [replace(c, contexts=tuple(Chunk(k.text) for k in c.contexts), **bare) for c in demo]
    rule = Rule(metric="context_recall", kind="floor", limit=0.6)
    (proved,), _ = Bench(cases, "context_recall").prove(rule)
    assert proved.caught == ("gold_dropped", "retrieval_collapsed")


def test_a_judge_that_approves_of_everything_gives_rules_that_cannot_fail(demo):
    def approve(cases, _):
        return {"faithfulness": [scored(float(bool(case.contexts))) for case in cases]}

    (rule,), defects = Bench(demo, "faithfulness", alter=approve).prove(FAITHFUL)
    assert (rule.verdict, rule.smallest_share) == ("decoration", None)
    assert not any(defect.caught_by for defect in defects.values())


@pytest.mark.parametrize(
    ("judged_one_in", "value", "verdict"),
    [(10**9, 0.0, "unproven"), (20, 0.0, "unproven"), (20, 1.0, "unproven"), (2, 0.0, "sound")],
)
def test_judge_failures_are_neither_catches_nor_misses(demo, judged_one_in, value, verdict):
    def outcome(at, _):
        return Score("judge_failed", None, "timeout") if at % judged_one_in else scored(value)

    (rule,), _ = Bench(demo, "faithfulness", alter=judged_as(demo, outcome)).prove(FAITHFUL)
    assert (rule.verdict, rule.missed) == (verdict, ())
    assert bool(rule.caught) == (verdict == "sound")


def test_a_rule_that_healthy_runs_trip_catches_nothing(demo):
    (rule,), _ = Bench(demo, "faithfulness").prove(replace(FAITHFUL, limit=0.999))
    assert (rule.verdict, rule.caught) == ("too_tight", ())


def test_a_model_judges_a_bounded_sample_that_reaches_small_segments(demo):
    many = [replace(case, id=f"{case.id}-{n}") for n in range(10) for case in demo]
    many[0] = replace(many[0], segment="tiny")
    bench = Bench(many, "faithfulness", by_model=True)
    (overall, tiny), _ = bench.prove(FAITHFUL, replace(FAITHFUL, segments=("tiny",)))
    assert bench.scored <= 7 * 41
    assert (tiny.verdict, tiny.smallest_share) == ("sound", 1.0)
    (exact,), _ = Bench(demo, "faithfulness").prove(FAITHFUL)
    assert overall.under_defects == pytest.approx(exact.under_defects, abs=0.12)


def test_any_defect_may_move_a_users_own_rubric():
    assert all(kind.should_move("politeness") for kind in DEFECTS)
    assert not KINDS["negation"].should_move("ndcg@10")
