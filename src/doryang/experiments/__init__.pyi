from . import change_wording as change_wording
from .causes import causes_since as causes_since
from .change_wording import net_change_view as net_change_view
from .changes import paired_changes as paired_changes
from .compare import Comparison as Comparison, compare_runs as compare_runs
from .pairing import Pair as Pair, pair_cases as pair_cases
from .pairwise import Comparer as Comparer, judge_pairs as judge_pairs
from .pairwise_api import (
    Pairwise as Pairwise,
    ajudge_pairwise as ajudge_pairwise,
    estimate_pairwise_cost as estimate_pairwise_cost,
    judge_pairwise as judge_pairwise,
)
from .pairwise_results import PairResult as PairResult
from .preferences import both_orders as both_orders
from .score_matrix import (
    APP_FAILED as APP_FAILED,
    JUDGE_FAILED as JUDGE_FAILED,
    NOT_APPLICABLE as NOT_APPLICABLE,
    SCORED as SCORED,
    Flags as Flags,
    Indices as Indices,
    ScoreMatrix as ScoreMatrix,
    no_scores as no_scores,
)
from .tallies import (
    NOTABLE_DROP as NOTABLE_DROP,
    ROUNDING as ROUNDING,
    Tally as Tally,
    at_extremes as at_extremes,
    drop_variances as drop_variances,
    drops as drops,
    ends as ends,
    merit as merit,
    ratio as ratio,
    segment_codes as segment_codes,
    standard_drops as standard_drops,
    steadiness as steadiness,
    unjudged as unjudged,
)
from .terminal_changes import net_change as net_change
