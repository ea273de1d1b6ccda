from .actions import (
    ActionTask as ActionTask,
    Alert as Alert,
    RecordedEvent as RecordedEvent,
    RuleReplay as RuleReplay,
    list_actions as list_actions,
    retry_messages as retry_messages,
    send_test_message as send_test_message,
)
from .calibration import (
    Audit as Audit,
    Calibration as Calibration,
    Improvement as Improvement,
    PanelWeights as PanelWeights,
    aaudit_judge as aaudit_judge,
    acompare_judges as acompare_judges,
    audit_judge as audit_judge,
    audit_pairs as audit_pairs,
    calibrate as calibrate,
    compare_judges as compare_judges,
    estimate_audit_cost as estimate_audit_cost,
    estimate_candidate_cost as estimate_candidate_cost,
    fit_panel_weights as fit_panel_weights,
    write_sheet as write_sheet,
)
from .datasets import (
    BuildResult as BuildResult,
    Drift as Drift,
    GenerationResult as GenerationResult,
    LabellingProgress as LabellingProgress,
    RefreshResult as RefreshResult,
    SetChecks as SetChecks,
    abuild_cases as abuild_cases,
    acheck_cases as acheck_cases,
    acheck_drift as acheck_drift,
    agenerate_cases as agenerate_cases,
    arefresh_cases as arefresh_cases,
    build_cases as build_cases,
    cases_to_label as cases_to_label,
    check_cases as check_cases,
    check_drift as check_drift,
    estimate_generation_cost as estimate_generation_cost,
    generate_cases as generate_cases,
    label_cases as label_cases,
    refresh_cases as refresh_cases,
)
from .demo import (
    Demo as Demo,
    copy_prompts as copy_prompts,
    init_project as init_project,
    run_demo as run_demo,
)
from .experiments import (
    Comparison as Comparison,
    Pairwise as Pairwise,
    ajudge_pairwise as ajudge_pairwise,
    compare_runs as compare_runs,
    estimate_pairwise_cost as estimate_pairwise_cost,
    judge_pairwise as judge_pairwise,
)
from .gate import (
    Acceptance as Acceptance,
    GateResult as GateResult,
    MeasuredRule as MeasuredRule,
    RuleProof as RuleProof,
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
from .health import Status as Status, check_status as check_status
from .ingest import (
    Forgotten as Forgotten,
    Plan as Plan,
    adopt_key as adopt_key,
    forget_user as forget_user,
    plan_sampling as plan_sampling,
)
from .judges import Judge as Judge
from .metrics import Metric as Metric, metric as metric
from .monitor import (
    acknowledge_alert as acknowledge_alert,
    check_monitor as check_monitor,
    list_alerts as list_alerts,
    load_alert as load_alert,
    replay_monitor as replay_monitor,
    resolve_alert as resolve_alert,
    try_actions as try_actions,
)
from .recorder import Recorder as Recorder
from .records.cases import Case as Case, Chunk as Chunk, ToolCall as ToolCall, Turn as Turn
from .records.errors import DoryangError as DoryangError, InputError as InputError
from .records.labels import Label as Label
from .records.runs import (
    Fingerprint as Fingerprint,
    JudgeIdentity as JudgeIdentity,
    RunRecord as RunRecord,
    Usage as Usage,
)
from .records.scores import Score as Score, Summary as Summary
from .records.verdicts import (
    ChunkVerdict as ChunkVerdict,
    Claim as Claim,
    Grounding as Grounding,
    Rating as Rating,
    Source as Source,
    Unjudged as Unjudged,
    Usefulness as Usefulness,
)
from .retrieval import evaluate_retrieval as evaluate_retrieval
from .review import (
    Flagged as Flagged,
    Progress as Progress,
    Queued as Queued,
    flagged_reviews as flagged_reviews,
    queue_for_review as queue_for_review,
    review_labels as review_labels,
    review_progress as review_progress,
)
from .runs import (
    CaseResult as CaseResult,
    DeletedRun as DeletedRun,
    Run as Run,
    aevaluate as aevaluate,
    arun_app as arun_app,
    delete_run as delete_run,
    estimate_cost as estimate_cost,
    evaluate as evaluate,
    import_scores as import_scores,
    list_runs as list_runs,
    load_run as load_run,
    run_app as run_app,
)
from .server import (
    add_token as add_token,
    list_tokens as list_tokens,
    revoke_token as revoke_token,
    serve as serve,
)
from .web.roles import Token as Token
from .workers import MovedStore as MovedStore, move_store as move_store, run_worker as run_worker

__version__: str
from .monitor import Monitoring as Monitoring
