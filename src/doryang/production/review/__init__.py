"""Put the right answers in front of people, and use what they say."""

from doryang.production.review.current import current_calibration
from doryang.production.review.desk import Desk, flagged_failures
from doryang.production.review.queueing import enqueue_scored, queue_run
from doryang.production.review.rubrics import rubric

__all__ = [
    "Desk",
    "current_calibration",
    "enqueue_scored",
    "flagged_failures",
    "queue_run",
    "rubric",
]
