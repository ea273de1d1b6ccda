from . import schema as schema
from .backends import (
    SERVER_DATABASE as SERVER_DATABASE,
    SERVER_TIME as SERVER_TIME,
    is_postgresql as is_postgresql,
    store_file as store_file,
)
from .backends.moving import check_move as check_move, copy_store as copy_store
from .cache import (
    StoredCache as StoredCache,
    cache_source as cache_source,
    forget_replies as forget_replies,
    forget_unknown_replies as forget_unknown_replies,
    replies_about as replies_about,
)
from .database import Database as Database, extend_lock as extend_lock
from .labels import (
    add_calibrations as add_calibrations,
    add_labels as add_labels,
    delete_labels as delete_labels,
    delete_review_items as delete_review_items,
    detach_labels as detach_labels,
    finished_reviews as finished_reviews,
    forget_labels as forget_labels,
    label_row as label_row,
    labels_version as labels_version,
    queued_positions as queued_positions,
    stored_calibrations as stored_calibrations,
    stored_labels as stored_labels,
    withdraw_calibrations as withdraw_calibrations,
)
from .rows import (
    delete_rows as delete_rows,
    execute_where_in as execute_where_in,
    insert_rows as insert_rows,
    score_from as score_from,
    to_json as to_json,
    upsert as upsert,
    verdicts_from as verdicts_from,
)
