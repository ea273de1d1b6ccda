from . import erasing as erasing
from .api import (
    Runs as Runs,
    aevaluate as aevaluate,
    arun_app as arun_app,
    delete_run as delete_run,
    estimate_cost as estimate_cost,
    evaluate as evaluate,
    import_scores as import_scores,
    list_runs as list_runs,
    load_run as load_run,
    read_rows as read_rows,
    resolve_run as resolve_run,
    resolve_runs as resolve_runs,
    run_app as run_app,
)
from .applications import open_application as open_application
from .applications.base import (
    Application as Application,
    ApplicationFailed as ApplicationFailed,
    AppReply as AppReply,
    AppRequest as AppRequest,
)
from .applications.command import CommandApplication as CommandApplication
from .calibrations import (
    CALIBRATION_FILE as CALIBRATION_FILE,
    FRESH_LABELS as FRESH_LABELS,
    VOID_DAYS as VOID_DAYS,
    age_in_days as age_in_days,
    calibration_in_force as calibration_in_force,
    calibration_note as calibration_note,
    calibration_status as calibration_status,
    known_calibrations as known_calibrations,
    parse_calibrations as parse_calibrations,
    write_calibrations as write_calibrations,
)
from .causes import CAUSES as CAUSES
from .commands import (
    api_options as api_options,
    file_or_run as file_or_run,
    print_estimate as print_estimate,
    print_run as print_run,
)
from .concurrency import blocking as blocking, for_each as for_each, wait_for as wait_for
from .diagnosis import diagnose_changes as diagnose_changes
from .erasing import update_erased_runs as update_erased_runs
from .evaluation import Evaluation as Evaluation
from .fingerprints import (
    case_hash as case_hash,
    case_set_hash as case_set_hash,
    default_judge_advice as default_judge_advice,
    explain_differences as explain_differences,
    prompt_hashes as prompt_hashes,
    same_scorer as same_scorer,
    scorer_differences as scorer_differences,
    scorer_of as scorer_of,
)
from .imported_scores import imported_metrics as imported_metrics, read_scores as read_scores
from .judge_set import JudgeSet as JudgeSet, project_embedder as project_embedder
from .options import (
    Names as Names,
    Options as Options,
    as_list as as_list,
    evaluating as evaluating,
    judge_objects as judge_objects,
    listed_names as listed_names,
    open_project as open_project,
)
from .preparation import (
    fill_empty_rankings as fill_empty_rankings,
    fill_omitted as fill_omitted,
    typically_answered as typically_answered,
)
from .production import production_run as production_run
from .recording import new_record as new_record, save_scored as save_scored
from .records import (
    CaseDiagnosis as CaseDiagnosis,
    CaseResult as CaseResult,
    Cause as Cause,
    CostEstimate as CostEstimate,
    DeletedRun as DeletedRun,
    ScoredCases as ScoredCases,
    total_usage as total_usage,
)
from .redacting import KEY_VARIABLE as KEY_VARIABLE, open_redactor as open_redactor
from .reports import (
    CaseFacts as CaseFacts,
    case_list as case_list,
    segment_table as segment_table,
    shortfall_tone as shortfall_tone,
    single_case_list as single_case_list,
    with_case_filters as with_case_filters,
)
from .results import Results as Results, find_run as find_run
from .routes import open_case_set_run as open_case_set_run, open_run as open_run
from .run import Run as Run, check_report_name as check_report_name
from .scorer import (
    Scorer as Scorer,
    Scoring as Scoring,
    applicable_metrics as applicable_metrics,
    cases_per_task as cases_per_task,
    score_in_batches as score_in_batches,
)
from .store import StoredRun as StoredRun, stored_runs as stored_runs
from .summaries import (
    NO_SEGMENT as NO_SEGMENT,
    STATUS_CODES as STATUS_CODES,
    Positions as Positions,
    ScoreColumn as ScoreColumn,
    group_positions as group_positions,
    member_columns as member_columns,
    segments_of as segments_of,
    shortfall as shortfall,
)
from .symptoms import Symptoms as Symptoms
from .views import (
    cause_table as cause_table,
    reasoning_parts as reasoning_parts,
    run_heading as run_heading,
    score_reasoning as score_reasoning,
)
from .working_tree import GitFailed as GitFailed, git_or_none as git_or_none, run_git as run_git
