from .adding import add_samples as add_samples, replace_samples as replace_samples
from .browsing import (
    count_between as count_between,
    keys_of as keys_of,
    keys_since as keys_since,
    oldest_time as oldest_time,
    scored_dimensions as scored_dimensions,
    scored_segments as scored_segments,
)
from .deleting import delete_before as delete_before, delete_of_user as delete_of_user
from .evidence import scores_between as scores_between, segments_between as segments_between
from .keys import key_marks as key_marks, touch_key_mark as touch_key_mark
from .listing import list_samples as list_samples
from .log import SampleLog as SampleLog
from .periods import (
    RECENT as RECENT,
    Period as Period,
    day_of as day_of,
    moment as moment,
    read_period as read_period,
)
from .queue import (
    admit as admit,
    attempts_of as attempts_of,
    backlog as backlog,
    dequeue as dequeue,
    due_keys as due_keys,
    pass_over as pass_over,
    postpone as postpone,
)
from .reading import (
    SCORE_COLUMNS as SCORE_COLUMNS,
    count_samples as count_samples,
    find_sample as find_sample,
    read_samples as read_samples,
    samples_by_id as samples_by_id,
    samples_by_key as samples_by_key,
    stored_keys as stored_keys,
)
from .records import (
    ALL as ALL,
    ALL_TRAFFIC as ALL_TRAFFIC,
    DAY as DAY,
    HOUR as HOUR,
    SEGMENT as SEGMENT,
    Exchange as Exchange,
    Sample as Sample,
    ScoredSample as ScoredSample,
    Setup as Setup,
    Spending as Spending,
    Total as Total,
    Trouble as Trouble,
    sample_weight as sample_weight,
    weighted_moments as weighted_moments,
)
from .rows import decode_sample as decode_sample, segments_of as segments_of
from .scorers import (
    add_scorer as add_scorer,
    read_scorers as read_scorers,
    stored_scorers as stored_scorers,
)
from .scores import save_scores as save_scores
from .spending import (
    add_spending as add_spending,
    read_spending as read_spending,
    spending_on as spending_on,
)
from .state import (
    clear_trouble as clear_trouble,
    current_setup as current_setup,
    record_trouble as record_trouble,
    save_setup as save_setup,
    scoring_trouble as scoring_trouble,
)
from .totals import daily_totals as daily_totals, hourly_totals as hourly_totals
from .weights import sample_span as sample_span, sample_weights as sample_weights
