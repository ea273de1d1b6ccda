from .api import (
    aaccept_change as aaccept_change,
    accept_change as accept_change,
    acheck_gate as acheck_gate,
    ameasure_baseline as ameasure_baseline,
    aprove_rules as aprove_rules,
    check_gate as check_gate,
    gate_rules as gate_rules,
    measure_baseline as measure_baseline,
    prove_rules as prove_rules,
)
from .candidates import in_split as in_split
from .healthy import one_run_advice as one_run_advice
from .pytest_items import GatePlugin as GatePlugin
from .records import (
    Acceptance as Acceptance,
    GateResult as GateResult,
    MeasuredRule as MeasuredRule,
    RuleProof as RuleProof,
)
from .terms.baseline_file import (
    baseline_path as baseline_path,
    healthy_scores as healthy_scores,
    settings_path as settings_path,
)
from .terms.changes import find_differences as find_differences, in_words as in_words
from .terms.governing import GateTerms as GateTerms, find_gate_terms as find_gate_terms
from .terms.in_force import rules_in_force as rules_in_force, ungated_metrics as ungated_metrics
from .views.blame import Blame as Blame
from .views.page import gate_page as gate_page
from .views.summary import gate_headline as gate_headline
