from . import schema as schema
from .backends import SERVER_DATABASE as SERVER_DATABASE, SERVER_TIME as SERVER_TIME
from .backends.moving import check_move as check_move, copy_store as copy_store
from .cache import (
    StoredCache as StoredCache,
    forget_replies as forget_replies,
    forget_unknown_replies as forget_unknown_replies,
    replies_about as replies_about,
    source_of as source_of,
)
from .database import Database as Database, extend_lock as extend_lock
from .labels import (
    add_calibrations as add_calibrations,
    add_labels as add_labels,
    delete_labels as delete_labels,
    detach_labels as detach_labels,
    finished_reviews as finished_reviews,
    forget_items as forget_items,
    forget_labels as forget_labels,
    label_row as label_row,
    labels_mark as labels_mark,
    queued_places as queued_places,
    stored_calibrations as stored_calibrations,
    stored_labels as stored_labels,
    withdraw_calibrations as withdraw_calibrations,
)
from .rows import (
    PAGE as PAGE,
    delete_rows as delete_rows,
    execute_where_in as execute_where_in,
    insert_rows as insert_rows,
    pages as pages,
    score_from as score_from,
    to_json as to_json,
    upsert as upsert,
    verdicts_from as verdicts_from,
)
