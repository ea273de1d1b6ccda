from .api import (
    flagged_reviews as flagged_reviews,
    queue_for_review as queue_for_review,
    review_labels as review_labels,
    review_progress as review_progress,
)
from .queueing import enqueue_scored as enqueue_scored
from .records import Flagged as Flagged, Progress as Progress, Queued as Queued
from .reviewer import Reviewer as Reviewer
from .rubrics import rubric as rubric
from .store import flag_counts as flag_counts
