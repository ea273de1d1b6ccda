from . import erasing as erasing
from .api import (
    aevaluate as aevaluate,
    arun_app as arun_app,
    estimate_cost as estimate_cost,
    evaluate as evaluate,
    import_scores as import_scores,
    read_rows as read_rows,
    run_app as run_app,
)
from .applications import Application as Application, open_application as open_application
from .applications.base import Request as Request
from .applications.command import CommandApplication as CommandApplication
from .applications.replies import ApplicationFailed as ApplicationFailed, Reply as Reply
from .arguments import (
    Names as Names,
    Runs as Runs,
    listed as listed,
    listed_names as listed_names,
    listed_runs as listed_runs,
    one_run as one_run,
)
from .calibrations import (
    CERTIFICATES_FILE as CERTIFICATES_FILE,
    FRESH_LABELS as FRESH_LABELS,
    VOID_DAYS as VOID_DAYS,
    age_in_days as age_in_days,
    calibration_in_force as calibration_in_force,
    calibration_note as calibration_note,
    calibration_status as calibration_status,
    known_calibrations as known_calibrations,
    parse_calibrations as parse_calibrations,
    scorer_of as scorer_of,
    write_calibrations as write_calibrations,
)
from .diagnosis.causes import CAUSES as CAUSES
from .diagnosis.changes import diagnose_changes as diagnose_changes
from .diagnosis.records import CaseDiagnosis as CaseDiagnosis, Cause as Cause
from .diagnosis.symptoms import Symptoms as Symptoms
from .embedding import project_embedder as project_embedder
from .estimates import CostEstimate as CostEstimate
from .evaluation import (
    Evaluation as Evaluation,
    round_size as round_size,
    score_in_batches as score_in_batches,
    typically_answered as typically_answered,
)
from .fingerprints import (
    explain_differences as explain_differences,
    same_ruler as same_ruler,
    scorer_differences as scorer_differences,
)
from .git_commands import GitFailed as GitFailed, git as git, run_git as run_git
from .html_cases import (
    Facts as Facts,
    case_list as case_list,
    one_case as one_case,
    with_groups as with_groups,
)
from .html_overview import segment_table as segment_table, tone as tone
from .imports import imported_metrics as imported_metrics, read_scores as read_scores
from .judge_set import JudgeSet as JudgeSet
from .options import (
    Options as Options,
    evaluating as evaluating,
    judge_objects as judge_objects,
    open_project as open_project,
)
from .output import (
    api_options as api_options,
    file_or_run as file_or_run,
    print_estimate as print_estimate,
    print_run as print_run,
)
from .outputs import fill_empty_rankings as fill_empty_rankings, fill_omitted as fill_omitted
from .production import ProductionRun as ProductionRun, production_run as production_run
from .provenance import (
    case_hash as case_hash,
    case_set_hash as case_set_hash,
    prompt_hashes as prompt_hashes,
)
from .recording import (
    ScoredCases as ScoredCases,
    new_record as new_record,
    restate_all as restate_all,
    save_scored as save_scored,
)
from .redacting import KEY_VARIABLE as KEY_VARIABLE, open_redactor as open_redactor
from .results import CaseResult as CaseResult, Results as Results
from .routes import offline_run as offline_run, open_run as open_run
from .run import (
    Run as Run,
    check_report_name as check_report_name,
    list_runs as list_runs,
    load_run as load_run,
)
from .score_reasons import reasoning as reasoning
from .scorer import Scorer as Scorer, Scoring as Scoring, applicable as applicable
from .splitting import NO_SEGMENT as NO_SEGMENT, labels_of as labels_of
from .store import StoredRun as StoredRun, find_run as find_run, stored_runs as stored_runs
from .summaries import (
    STATUS_CODES as STATUS_CODES,
    Positions as Positions,
    ScoreColumn as ScoreColumn,
    group_positions as group_positions,
    member_columns as member_columns,
    shortfall as shortfall,
)
from .sync import blocking as blocking, wait_for as wait_for
from .terminal import cause_table as cause_table, heading as heading
from .usage import total_usage as total_usage
from .workers import batches_of as batches_of, for_each as for_each
