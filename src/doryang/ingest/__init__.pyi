from . import trends as trends
from .api import (
    delete_run as delete_run,
    forget_user as forget_user,
    plan_sampling as plan_sampling,
)
from .masking import key_mark as key_mark, remember_key as remember_key
from .planning import Plan as Plan
from .posted import read_posted as read_posted
from .receiver import Receiver as Receiver, settle_pending as settle_pending
from .retention import (
    DeletedRun as DeletedRun,
    Forgotten as Forgotten,
    delete_expired as delete_expired,
)
from .scoring import (
    BudgetSpent as BudgetSpent,
    SampleScorer as SampleScorer,
    admit_due as admit_due,
    named_metrics as named_metrics,
)
from .store import traffic_counts as traffic_counts
from .traces import JSON as JSON, PROTOBUF as PROTOBUF, status_reply as status_reply
from .trends import (
    Trend as Trend,
    TrendPoint as TrendPoint,
    activity_on as activity_on,
    one_series as one_series,
    overall_series as overall_series,
)
