"""Doryang evaluates RAG applications and keeps checking its own ruler."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from doryang.actions.api import list_actions as list_actions
    from doryang.actions.api import retry_messages as retry_messages
    from doryang.actions.api import send_test_message as send_test_message
    from doryang.calibration.api import calibrate as calibrate
    from doryang.calibration.api import write_sheet as write_sheet
    from doryang.calibration.audit.api import Audit as Audit
    from doryang.calibration.audit.api import aaudit_judge as aaudit_judge
    from doryang.calibration.audit.api import audit_judge as audit_judge
    from doryang.calibration.audit.api import audit_pairs as audit_pairs
    from doryang.calibration.audit.api import estimate_audit_cost as estimate_audit_cost
    from doryang.calibration.improve_api import acompare_judges as acompare_judges
    from doryang.calibration.improve_api import compare_judges as compare_judges
    from doryang.calibration.improve_api import estimate_candidate_cost as estimate_candidate_cost
    from doryang.calibration.improve_api import fit_panel_weights as fit_panel_weights
    from doryang.datasets.api import abuild_cases as abuild_cases
    from doryang.datasets.api import build_cases as build_cases
    from doryang.datasets.api import cases_to_label as cases_to_label
    from doryang.datasets.api import label_cases as label_cases
    from doryang.datasets.drift.api import acheck_drift as acheck_drift
    from doryang.datasets.drift.api import check_drift as check_drift
    from doryang.datasets.generating.api import agenerate_cases as agenerate_cases
    from doryang.datasets.generating.api import estimate_generation_cost as estimate_generation_cost
    from doryang.datasets.generating.api import generate_cases as generate_cases
    from doryang.datasets.refresh.api import acheck_cases as acheck_cases
    from doryang.datasets.refresh.api import arefresh_cases as arefresh_cases
    from doryang.datasets.refresh.api import check_cases as check_cases
    from doryang.datasets.refresh.api import refresh_cases as refresh_cases
    from doryang.demo.api import run_demo as run_demo
    from doryang.demo.projects import copy_prompts as copy_prompts
    from doryang.demo.projects import init_project as init_project
    from doryang.experiments.compare import Comparison as Comparison
    from doryang.experiments.compare import compare_runs as compare_runs
    from doryang.experiments.pairwise_api import Pairwise as Pairwise
    from doryang.experiments.pairwise_api import ajudge_pairwise as ajudge_pairwise
    from doryang.experiments.pairwise_api import estimate_pairwise_cost as estimate_pairwise_cost
    from doryang.experiments.pairwise_api import judge_pairwise as judge_pairwise
    from doryang.gate.api import accept_change as accept_change
    from doryang.gate.api import acheck_gate as acheck_gate
    from doryang.gate.api import ameasure_baseline as ameasure_baseline
    from doryang.gate.api import aprove_rules as aprove_rules
    from doryang.gate.api import check_gate as check_gate
    from doryang.gate.api import gate_rules as gate_rules
    from doryang.gate.api import measure_baseline as measure_baseline
    from doryang.gate.api import prove_rules as prove_rules
    from doryang.health.api import check_status as check_status
    from doryang.ingest.api import delete_run as delete_run
    from doryang.ingest.api import forget_user as forget_user
    from doryang.ingest.api import plan_sampling as plan_sampling
    from doryang.monitor.api import acknowledge_alert as acknowledge_alert
    from doryang.monitor.api import check_monitor as check_monitor
    from doryang.monitor.api import list_alerts as list_alerts
    from doryang.monitor.api import load_alert as load_alert
    from doryang.monitor.api import replay_monitor as replay_monitor
    from doryang.monitor.api import resolve_alert as resolve_alert
    from doryang.monitor.api import try_actions as try_actions
    from doryang.recorder import Recorder as Recorder
    from doryang.records.errors import DoryangError as DoryangError
    from doryang.records.errors import InputError as InputError
    from doryang.retrieval.api import evaluate_retrieval as evaluate_retrieval
    from doryang.review.api import flagged_reviews as flagged_reviews
    from doryang.review.api import queue_for_review as queue_for_review
    from doryang.review.api import review_labels as review_labels
    from doryang.review.api import review_progress as review_progress
    from doryang.runs.api import aevaluate as aevaluate
    from doryang.runs.api import arun_app as arun_app
    from doryang.runs.api import estimate_cost as estimate_cost
    from doryang.runs.api import evaluate as evaluate
    from doryang.runs.api import import_scores as import_scores
    from doryang.runs.api import run_app as run_app
    from doryang.runs.run import Run as Run
    from doryang.runs.run import list_runs as list_runs
    from doryang.runs.run import load_run as load_run
    from doryang.server.api import add_token as add_token
    from doryang.server.api import adopt_key as adopt_key
    from doryang.server.api import list_tokens as list_tokens
    from doryang.server.api import move_store as move_store
    from doryang.server.api import revoke_token as revoke_token
    from doryang.server.serving import serve as serve
    from doryang.workers.api import run_worker as run_worker

__version__ = "0.1.0"

# Loaded on first use, so that `doryang --help` and the import itself stay instant.
_EXPORTS = {
    "actions.api": "list_actions retry_messages send_test_message",
    "monitor.api": "acknowledge_alert list_alerts load_alert resolve_alert",
    "calibration.audit.api": "Audit aaudit_judge audit_judge audit_pairs estimate_audit_cost",
    "calibration.api": "calibrate write_sheet",
    "datasets.api": "abuild_cases build_cases cases_to_label label_cases",
    "experiments.compare": "Comparison compare_runs",
    "gate.api": "ameasure_baseline aprove_rules measure_baseline prove_rules",
    "demo.api": "run_demo",
    "datasets.drift.api": "acheck_drift check_drift",
    "gate.api": "accept_change acheck_gate check_gate gate_rules",
    "datasets.generating.api": "agenerate_cases estimate_generation_cost generate_cases",
    "calibration.improve_api": "acompare_judges compare_judges estimate_candidate_cost fit_panel_weights",
    "monitor.api": "check_monitor replay_monitor try_actions",
    "experiments.pairwise_api": "Pairwise ajudge_pairwise estimate_pairwise_cost judge_pairwise",
    "ingest.api": "delete_run forget_user plan_sampling",
    "demo.projects": "copy_prompts init_project",
    "runs.run": "Run list_runs load_run",
    "review.api": "flagged_reviews queue_for_review review_labels review_progress",
    "runs.api": "aevaluate arun_app estimate_cost evaluate import_scores run_app",
    "retrieval.api": "evaluate_retrieval",
    "server.api": "adopt_key move_store",
    "health.api": "check_status",
    "server.api": "add_token list_tokens revoke_token",
    "datasets.refresh.api": "acheck_cases arefresh_cases check_cases refresh_cases",
    "workers.api": "run_worker",
    "recorder": "Recorder",
    "records.errors": "DoryangError InputError",
    "server.serving": "serve",
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'doryang' has no attribute {name!r}")
    return getattr(import_module(f"doryang.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
