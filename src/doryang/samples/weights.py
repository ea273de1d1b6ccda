"""What is needed to let a random part of the samples stand for all."""

from collections.abc import Sequence

from sqlalchemy import func, select

from doryang.samples.records import sample_weight
from doryang.store import Database, pages
from doryang.store.schema import samples


def sample_span(database: Database) -> range:
    """From the oldest sample's key to the newest's."""
    with database.transaction() as connection:
        first = connection.scalar(select(func.min(samples.c.key)))
        last = connection.scalar(select(func.max(samples.c.key)))
    return range(0) if first is None or last is None else range(first, last + 1)


def sample_weights(
    database: Database, *, keys: Sequence[int] = (), ids: Sequence[str] = ()
) -> dict[int, float]:
    """By key, for each of these samples that exists."""
    query = select(*samples.c["key", "probability", "chance"])
    with database.transaction() as connection:
        return {
            key: sample_weight(probability, chance)
            for column, wanted in ((samples.c.key, keys), (samples.c.id, ids))
            for page in pages(wanted)
            for key, probability, chance in connection.execute(query.where(column.in_(page)))
        }
