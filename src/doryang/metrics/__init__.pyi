from .agents import is_expected_route as is_expected_route
from .citations import chunk_ids as chunk_ids, chunk_texts as chunk_texts
from .correctness import ONLY_SAYS_MORE as ONLY_SAYS_MORE
from .declaration import (
    ComputedMetric as ComputedMetric,
    JudgedMetric as JudgedMetric,
    Metric as Metric,
    metric as metric,
)
from .own import function_metric as function_metric, rubric_metric as rubric_metric
from .panels import max_family_share as max_family_share, panel_score as panel_score
from .performance import (
    ANSWER_FAILURE_RATE as ANSWER_FAILURE_RATE,
    SECONDS as SECONDS,
    format_value as format_value,
    lower_bound_note as lower_bound_note,
    percentile_metric as percentile_metric,
    quantity_of as quantity_of,
    refuse_percentiles as refuse_percentiles,
)
from .rag import MISQUOTED as MISQUOTED, is_misquote as is_misquote, source_text as source_text
from .ranking import (
    RANK_METRIC_FORMS as RANK_METRIC_FORMS,
    HitMetric as HitMetric,
    Hits as Hits,
    Integers as Integers,
    rank_metric as rank_metric,
)
from .refusals import (
    COMPLETED_CASES as COMPLETED_CASES,
    RIGHT_REFUSAL_RATE as RIGHT_REFUSAL_RATE,
    is_answerable as is_answerable,
    is_known_miss as is_known_miss,
)
from .registry import (
    CORE_METRICS as CORE_METRICS,
    built_in_metrics as built_in_metrics,
    find_metric as find_metric,
    get_metrics as get_metrics,
)
from .rubrics import BUILT_IN_RUBRICS as BUILT_IN_RUBRICS
