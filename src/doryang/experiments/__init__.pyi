from .api import (
    ajudge_pairwise as ajudge_pairwise,
    compare_runs as compare_runs,
    estimate_pairwise_cost as estimate_pairwise_cost,
    judge_pairwise as judge_pairwise,
)
from .change_table import net_change_view as net_change_view
from .changes import causes_since as causes_since, paired_changes as paired_changes
from .comparison import Comparison as Comparison
from .pairs import (
    Comparer as Comparer,
    Pair as Pair,
    PairResult as PairResult,
    both_orders as both_orders,
    judge_pairs as judge_pairs,
    pair_cases as pair_cases,
)
from .pairwise import Pairwise as Pairwise
from .score_matrix import (
    APP_FAILED as APP_FAILED,
    JUDGE_FAILED as JUDGE_FAILED,
    NOT_APPLICABLE as NOT_APPLICABLE,
    ROUNDING as ROUNDING,
    SCORED as SCORED,
    Flags as Flags,
    Indices as Indices,
    ScoreMatrix as ScoreMatrix,
    no_scores as no_scores,
    ratio as ratio,
)
from .tallies import (
    NOTABLE_DROP as NOTABLE_DROP,
    Tally as Tally,
    at_extremes as at_extremes,
    drop_variances as drop_variances,
    drops as drops,
    ends as ends,
    merit as merit,
    segment_codes as segment_codes,
    standard_drops as standard_drops,
    steadiness as steadiness,
    unjudged as unjudged,
)
