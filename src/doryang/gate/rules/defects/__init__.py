"""Defects that can be planted in stored answers, and the metrics that should see each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from doryang.gate.rules.defects import agents, answers, retrieval
from doryang.gate.rules.defects.donors import Donors
from doryang.metrics import COMPLETED_CASES
from doryang.records.cases import Case


@dataclass(frozen=True)
class DefectKind:
    name: str
    description: str
    seen_by: tuple[str, ...]
    """Metrics without their cut-off: `ndcg` stands for `ndcg@10` too."""
    damage: Callable[[Case, Donors, Random], Case | None]
    """`None` where the case lacks what the defect damages."""

    def should_move(self, metric: str) -> bool:
        """Any defect may move a user's own metric, of which nothing is known."""
        family = metric.partition("@")[0]
        return family in self.seen_by or all(family not in kind.seen_by for kind in DEFECTS)

    def plant(self, cases: Sequence[Case], donors: Donors) -> dict[int, Case]:
        """Damaged copies by position, always the same, of the cases that can take the defect."""
        planted = {}
        for position, case in enumerate(cases):
            if not case.failure and case.has_output:
                damaged = self.damage(case, donors, Random(f"{self.name} {position}"))
                if damaged and damaged != case:
                    planted[position] = damaged
        return planted


_ORDER = ("hit", "recall", "precision", "mrr", "map", "ndcg", "context_precision")
_PURITY = ("retrieval_precision", "context_relevance")
_CITATIONS = ("answer_evidence_recall", "answer_evidence_precision")
_MARKERS = ("citation_precision", "citation_recall")
_MATCHES = ("exact_match", "token_f1", "semantic_similarity")
_UNANSWERABLE = ("right_refusal_rate", "invented_answer_rate")
_WRONG = ("answer_correctness", "correctness_precision")
_LOST = ("correctness_recall", "context_utilization")
_EVIDENCE = (*_ORDER, *_PURITY, *_CITATIONS, "retrieval_recall", "context_recall", "faithfulness")

DEFECTS = (
    DefectKind(
        "gold_dropped",
        "The chunks that hold the answer are replaced by unrelated ones",
        (*_EVIDENCE, *_MARKERS, "self_knowledge"),
        retrieval.drop_gold,
    ),
    DefectKind(
        "junk_added",
        "Unrelated chunks are mixed into the results",
        (*_ORDER, *_PURITY),
        retrieval.add_junk,
    ),
    DefectKind("ranking_reversed", "The results come in reverse order", _ORDER, retrieval.reverse),
    DefectKind(
        "retrieval_collapsed",
        "Every question gets the same results",
        (*_EVIDENCE, *_MARKERS, "self_knowledge"),
        retrieval.collapse,
    ),
    DefectKind(
        "invented_claims",
        "The answer goes on with claims that its chunks do not make",
        ("faithfulness", "citation_recall", *_MATCHES, *_WRONG),
        answers.invent_claims,
    ),
    DefectKind(
        "changed_numbers",
        "The numbers in the answer are wrong",
        ("faithfulness", *_MARKERS, "exact_match", *_WRONG, *_LOST),
        answers.change_numbers,
    ),
    DefectKind(
        "negation",
        "The answer says the opposite",
        ("faithfulness", *_MARKERS, "exact_match", *_WRONG, *_LOST),
        answers.negate,
    ),
    DefectKind(
        "other_answer",
        "The answer belongs to another question",
        ("answer_relevancy", "faithfulness", *_MARKERS, *_MATCHES, *_UNANSWERABLE, *_WRONG, *_LOST),
        answers.swap_answer,
    ),
    DefectKind(
        "wrong_citations",
        "The answer cites sources that are not its evidence",
        (*_CITATIONS, *_MARKERS),
        retrieval.miscite,
    ),
    DefectKind(
        "wrong_tool",
        "The agent calls a tool that does not fit the question",
        ("tool_call_accuracy", "tool_call_f1"),
        agents.call_wrong_tool,
    ),
    DefectKind(
        "wrong_route",
        "The question takes the wrong route",
        ("routing_accuracy",),
        agents.take_wrong_route,
    ),
    DefectKind(
        "refusals",
        "The application declines to answer",
        (
            "abstention_rate",
            "answer_relevancy",
            COMPLETED_CASES,
            *_CITATIONS,
            "wrong_refusal_rate",
            *_MATCHES,
            "answer_correctness",
            *_LOST,
        ),
        answers.refuse,
    ),
    DefectKind(
        "failures",
        "The application fails",
        ("answer_failure_rate", COMPLETED_CASES),
        answers.fail,
    ),
)
