from . import drift_wording as drift_wording
from .api import (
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
    manifest_of as manifest_of,
    refresh_cases as refresh_cases,
    resolve_log as resolve_log,
)
from .checks import check_age as check_age, drift_as_check as drift_as_check
from .production_drift import (
    DRIFT_WINDOW_DAYS as DRIFT_WINDOW_DAYS,
    delete_stored_drift as delete_stored_drift,
    measure_production_drift as measure_production_drift,
    stored_drift as stored_drift,
)
from .records import (
    BuildResult as BuildResult,
    CaseSet as CaseSet,
    Drift as Drift,
    GenerationResult as GenerationResult,
    LabellingProgress as LabellingProgress,
    RefreshResult as RefreshResult,
    Revision as Revision,
    Reweighted as Reweighted,
    SetChecks as SetChecks,
)
from .reweighting import find_weighting as find_weighting
from .set_files import (
    check_set_format as check_set_format,
    manifest_path as manifest_path,
    manifest_questions as manifest_questions,
    read_set as read_set,
    remove_set as remove_set,
    write_set as write_set,
)
from .topics import (
    NO_TOPIC as NO_TOPIC,
    NO_TOPIC_NAME as NO_TOPIC_NAME,
    Topics as Topics,
    find_topics as find_topics,
    topics_from_examples as topics_from_examples,
)
from .traffic import read_traffic as read_traffic
from .views import drift_page as drift_page
