from . import trends as trends
from .api import (
    adopt_key as adopt_key,
    forget_user as forget_user,
    plan_sampling as plan_sampling,
)
from .masking import check_redaction_key as check_redaction_key
from .planning import Plan as Plan
from .posted import read_posted as read_posted
from .receiver import Receiver as Receiver, decide_overdue_traces as decide_overdue_traces
from .retention import (
    Forgotten as Forgotten,
    delete_expired as delete_expired,
)
from .scoring import (
    BudgetSpent as BudgetSpent,
    SampleScorer as SampleScorer,
    admit_due as admit_due,
    named_production_metrics as named_production_metrics,
)
from .store import traffic_counts as traffic_counts
from .traces import JSON as JSON, PROTOBUF as PROTOBUF, status_reply as status_reply
from .trends import (
    Trend as Trend,
    TrendPoint as TrendPoint,
    activity_on as activity_on,
    overall_trends as overall_trends,
    segment_trend as segment_trend,
)
