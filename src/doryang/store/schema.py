"""The tables, and how a database is created or upgraded to hold them.

A change to a table needs a migration, and `REVISION` must name the newest. Stored names never
change, so some are older than today's words: a `ruler` is a scorer, and a `lane` is a queue.
"""

from pathlib import Path

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    inspect,
    select,
)

from doryang.records.errors import StoreError

REVISION = "0004"

metadata = MetaData()

# SQLite numbers only a column of type INTEGER by itself, which has 64 bits there.
LongKey = BigInteger().with_variant(Integer(), "sqlite")


# Runs, the cache, the gate's results and labels

runs = Table(
    "runs",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("finished", Boolean, nullable=False),
    Column("resume_key", Text),
    Column("last_saved", Double),
    Column("record", Text, nullable=False),
)

cases = Table(
    "cases",
    metadata,
    Column("run", Integer, ForeignKey("runs.key"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("id", Text, nullable=False),
    Column("segment", Text),
    Column("weight", Double),
    Column("body", Text, nullable=False),
    Column("conversation", Text),
)

# The cases that are copies of samples. A row outlives its erased case, so it is not added again.
sample_copies = Table(
    "sample_copies",
    metadata,
    Column("run", Integer, ForeignKey("runs.key"), primary_key=True),
    Column("position", Integer, primary_key=True),
    # The sample's id, until the case is erased.
    Column("sample", Text),
    # After it is erased, the case's `source` in `cache_batches`.
    Column("erased", Text),
    sqlite_with_rowid=False,
)

passages = Table(
    "passages",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("text", Text, nullable=False),
)

scores = Table(
    "scores",
    metadata,
    Column("run", Integer, ForeignKey("runs.key"), primary_key=True),
    Column("metric", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("status", Text, nullable=False),
    Column("value", Double),
    Column("reason", Text),
    Column("panel", Text),
    sqlite_with_rowid=False,
)

verdicts = Table(
    "verdicts",
    metadata,
    Column("run", Integer, ForeignKey("runs.key"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("body", Text, nullable=False),
)

cache = Table(
    "cache",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", LargeBinary, nullable=False),
    # The cases that were being judged. Empty for none, and null where they are not known.
    Column("batch", Text, index=True),
)

cache_batches = Table(
    "cache_batches",
    metadata,
    # A hash of one case's id and question.
    Column("source", Text, primary_key=True),
    Column("batch", Text, primary_key=True),
    sqlite_with_rowid=False,
)

gates = Table(
    "gates",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("result", Text, nullable=False),
)

labels = Table(
    "labels",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("metric", Text, nullable=False, index=True),
    Column("item", Text, nullable=False),
    Column("body", Text, nullable=False),
)

calibrations = Table(
    "calibrations",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("body", Text, nullable=False),
)


# Samples and their scores

samples = Table(
    "samples",
    metadata,
    Column("key", LongKey, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("time", Double, nullable=False),
    Column("segment", Text),
    Column("probability", Double, nullable=False),
    # The chance of being scored: under 1 where the budget was short, and 0 if passed over.
    Column("chance", Double, nullable=False),
    Column("user", Text, index=True),
    Column("version", Text),
    Column("body", Text, nullable=False),
    Index("ix_samples_time", "time", "key"),
    # A deleted sample's key must never come to mean another sample.
    sqlite_autoincrement=True,
)

sample_segments = Table(
    "sample_segments",
    metadata,
    Column("dimension", Text, primary_key=True),
    Column("segment", Text, primary_key=True),
    Column("time", Double, primary_key=True),
    Column("sample", LongKey, primary_key=True),
    sqlite_with_rowid=False,
)

scoring_queue = Table(
    "scoring_queue",
    metadata,
    Column("sample", LongKey, primary_key=True, autoincrement=False),
    # Whether the budget has been granted for it.
    Column("admitted", Boolean, nullable=False),
    Column("due", Double, nullable=False),
    Column("attempts", Integer, nullable=False),
    Index("ix_scoring_queue_due", "admitted", "due"),
)

# The scorers of samples, each for one metric.
rulers = Table(
    "rulers",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("metric", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
)

sample_scores = Table(
    "sample_scores",
    metadata,
    Column("sequence", LongKey, primary_key=True),
    Column("sample", LongKey, ForeignKey("samples.key"), nullable=False),
    Column("metric", Text, nullable=False),
    Column("ruler", Integer, ForeignKey("rulers.key"), nullable=False),
    Column("status", Text, nullable=False),
    Column("value", Double),
    # The value, with the sign that makes the worst the greatest.
    Column("badness", Double),
    Column("weight", Double, nullable=False),
    Column("reason", Text),
    Column("panel", Text),
    Index("ix_sample_scores_sample", "sample", "metric", unique=True),
    sqlite_autoincrement=True,
)

sample_verdicts = Table(
    "sample_verdicts",
    metadata,
    Column("sample", LongKey, ForeignKey("samples.key"), primary_key=True, autoincrement=False),
    Column("body", Text, nullable=False),
)

# One metric in one segment. All traffic has the empty dimension and segment.
series = Table(
    "series",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("metric", Text, nullable=False),
    Column("dimension", Text, nullable=False),
    Column("segment", Text, nullable=False),
    Index("ix_series_name", "dimension", "segment", "metric", unique=True),
)

# Each day's scores in order, so that the worst of any period are found without a scan.
rankings = Table(
    "rankings",
    metadata,
    Column("series", Integer, primary_key=True),
    Column("day", Integer, primary_key=True),
    Column("badness", Double, primary_key=True),
    Column("sample", LongKey, primary_key=True),
    Column("time", Double, nullable=False),
    sqlite_with_rowid=False,
)

totals = Table(
    "totals",
    metadata,
    Column("seconds", Integer, primary_key=True),
    Column("series", Integer, ForeignKey("series.key"), primary_key=True),
    Column("start", Double, primary_key=True),
    Column("ruler", Integer, ForeignKey("rulers.key"), primary_key=True),
    Column("scored", Integer, nullable=False),
    Column("not_applicable", Integer, nullable=False),
    Column("app_failed", Integer, nullable=False),
    Column("judge_failed", Integer, nullable=False),
    Column("sum", Double, nullable=False),
    Column("squares", Double, nullable=False),
    Column("weight", Double, nullable=False),
    Column("weighted_sum", Double, nullable=False),
    Column("weighted_squares", Double, nullable=False),
    Column("squared_weights", Double, nullable=False),
    sqlite_with_rowid=False,
)

spending = Table(
    "spending",
    metadata,
    Column("day", Integer, primary_key=True, autoincrement=False),
    Column("samples", Integer, nullable=False),
    Column("dollars", Double, nullable=False),
    Column("passed_over", Integer, nullable=False),
)

# Single values by name: the scoring setup, its last failure, marks of keys and of the store.
scoring_state = Table(
    "scoring_state",
    metadata,
    Column("name", Text, primary_key=True),
    Column("body", Text, nullable=False),
)


# Intake

# Recent traces and cases, kept or not, by which resends and late spans are recognised.
arrivals = Table(
    "arrivals",
    metadata,
    Column("id", String, primary_key=True),
    Column("time", Double, nullable=False),
    Column("probability", Double),
    Column("user", String),
    Column("parts", LargeBinary),
    Column("waiting", Boolean, nullable=False),
    Column("user_length", Integer),
    Index("ix_arrivals_waiting_time", "waiting", "time"),
)

traffic = Table(
    "traffic",
    metadata,
    Column("hour", Double, primary_key=True),
    Column("dimension", String, primary_key=True),
    Column("segment", String, primary_key=True),
    Column("exchanges", BigInteger, nullable=False),
    Column("updated", Double, nullable=False, index=True),
)


# Review

review_items = Table(
    "review_items",
    metadata,
    Column("key", LongKey, primary_key=True),
    Column("run", Text, nullable=False),
    # The case's position in its run, or the sample's key.
    Column("place", LongKey, nullable=False),
    Column("probability", Double),
    Column("draw", Text),
    Column("population", Text),
    Column("rank", Double, nullable=False),
    Column("seats", Integer, nullable=False),
    # The rank while a seat is free, so that one index finds the next item.
    Column("waiting", Double, index=True),
    Index("ix_review_items_place", "run", "place", unique=True),
    sqlite_autoincrement=True,
)

reviews = Table(
    "reviews",
    metadata,
    Column("key", LongKey, primary_key=True),
    Column("item", LongKey, ForeignKey("review_items.key"), nullable=False),
    Column("reviewer", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("time", Double, nullable=False),
    # When it was handed out: the newest item's key, and the rank of the next in line.
    Column("horizon", LongKey, nullable=False),
    Column("frontier", Double, nullable=False),
    Column("levels", Text),
    Column("note", Text),
    Column("flagged", Boolean, nullable=False, default=False),
    Index("ix_reviews_item", "item", "reviewer", "state"),
    Index("ix_reviews_state", "state", "reviewer"),
    sqlite_autoincrement=True,
)

review_labels = Table(
    "review_labels",
    metadata,
    Column("review", LongKey, ForeignKey("reviews.key"), primary_key=True),
    Column("label", Integer, ForeignKey("labels.key"), primary_key=True),
)

review_edits = Table(
    "review_edits",
    metadata,
    Column("key", LongKey, primary_key=True),
    Column("item", LongKey, ForeignKey("review_items.key"), nullable=False, index=True),
    # Null where a store of format 0003 does not tell who made the edit.
    Column("reviewer", Text),
    Column("case_id", Text, nullable=False),
    # The case in the case set, before and after.
    Column("body", Text, nullable=False),
    sqlite_autoincrement=True,
)


# Access to the server

tokens = Table(
    "tokens",
    metadata,
    Column("name", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("digest", Text, nullable=False, unique=True),
    Column("created", Double, nullable=False),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    # The digest of the token that signed in; none for the server's own, which is not stored.
    Column("token", Text),
    Column("expires", Double, nullable=False),
)


# The monitor

alerts = Table(
    "alerts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", Double, nullable=False, index=True),
    Column("resolved", Double, index=True),
    Column("body", Text, nullable=False),
)

monitor_state = Table(
    "monitor_state",
    metadata,
    Column("name", Text, primary_key=True),
    Column("body", Text, nullable=False),
)


# Actions

events = Table(
    "events",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("change", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("time", Double, nullable=False, index=True),
    Column("body", Text, nullable=False),
)

firings = Table(
    "firings",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("action", Text, primary_key=True),
)

outbox = Table(
    "outbox",
    metadata,
    Column("key", LongKey, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("subject", Text, nullable=False, index=True),
    Column("lane", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("due", Double, nullable=False),
    Column("tried", Double),
    # Until then nothing else goes to the same receiver.
    Column("quiet_until", Double),
    Column("detail", Text, nullable=False),
    Column("body", Text, nullable=False),
    Index("ix_outbox_state_lane", "state", "lane"),
    Index("ix_outbox_lane_quiet_until", "lane", "quiet_until"),
)


# Workers

workers = Table(
    "workers",
    metadata,
    Column("name", Text, primary_key=True),
    Column("alive_until", Double, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("lane", Text, nullable=False),
    Column("run", Text),
    Column("wanted_until", Double, nullable=False),
    Column("body", Text, nullable=False),
)

tasks = Table(
    "tasks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("job", Text, nullable=False),
    Column("items", Text, nullable=False),
    Column("sent", Double, nullable=False),
    Column("held_until", Double, nullable=False),
    Column("attempt", Integer, nullable=False),
)

refusals = Table(
    "refusals",
    metadata,
    Column("job", Text, primary_key=True),
    Column("worker", Text, primary_key=True),
    Column("until", Double, nullable=False),
    Column("reason", Text, nullable=False),
)

# Each meter's running totals, so that writing them twice changes nothing.
ledger = Table(
    "ledger",
    metadata,
    Column("job", Text, primary_key=True),
    Column("meter", Text, primary_key=True),
    Column("worker", Text, nullable=False),
    Column("written", Double, nullable=False),
    Column("dollars", Double, nullable=False),
    # Whether `dollars` includes money that is not spent yet, and may come back.
    Column("advanced", Boolean, nullable=False),
    Column("judged", Integer, nullable=False),
    Column("cost", Double, nullable=False),
    Column("usage", Text, nullable=False),
)


_version = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(_version.name):
        return None
    revision: str | None = connection.scalar(select(_version.c.version_num))
    return revision


def make_current(connection: Connection) -> None:
    """Create the tables, or migrate older ones. A store of a newer version is refused."""
    revision = stored_revision(connection)
    if revision is None:
        # Importing Alembic would double the time of a first small run. A test checks that the
        # migrations build the same tables.
        metadata.create_all(connection, checkfirst=False)
        _version.create(connection, checkfirst=True)
        connection.execute(_version.insert().values(version_num=REVISION))
    elif not revision.isdigit() or revision > REVISION:
        raise StoreError(
            f"The store has format {revision}, but this version of Doryang reads up to "
            f"{REVISION}. Upgrade Doryang, or choose another store."
        )
    elif revision != REVISION:
        upgrade(connection)


def upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    folder = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    command.upgrade(config, "head")
