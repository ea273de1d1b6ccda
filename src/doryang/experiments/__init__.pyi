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
    AnswerPair as AnswerPair,
    PairResult as PairResult,
    PairwiseJudge as PairwiseJudge,
    average_orders as average_orders,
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
    ScoreMatrix as ScoreMatrix,
    empty_matrix as empty_matrix,
    ratio_or_zero as ratio_or_zero,
)
