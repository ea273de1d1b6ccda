from . import writing as writing
from .case_cells import (
    as_answer as as_answer,
    as_arguments as as_arguments,
    as_chunks as as_chunks,
    as_history as as_history,
    as_tool_calls as as_tool_calls,
)
from .cases import (
    METADATA_PREFIX as METADATA_PREFIX,
    as_case_rows as as_case_rows,
    case_fields as case_fields,
    is_summary_label as is_summary_label,
    output_layout as output_layout,
    read_cases as read_cases,
    read_output as read_output,
    read_scored_cases as read_scored_cases,
)
from .cells import (
    CellError as CellError,
    as_data as as_data,
    as_id as as_id,
    as_name as as_name,
    as_text as as_text,
    is_placeholder as is_placeholder,
    native as native,
    parse_json as parse_json,
    shown as shown,
    unless_unfilled as unless_unfilled,
)
from .editing import Edit as Edit, EditableFile as EditableFile
from .flattening import noting_absent as noting_absent, unescaped as unescaped
from .headers import Fields as Fields, plain as plain
from .limits import (
    MAX_ROW_CHARACTERS as MAX_ROW_CHARACTERS,
    MAX_TITLE_ROWS as MAX_TITLE_ROWS,
    MB as MB,
    TOO_DEEP as TOO_DEEP,
    TOO_LONG as TOO_LONG,
)
from .spellings import time_readings as time_readings, usual_order as usual_order
from .spreadsheets import (
    filled as filled,
    find_header as find_header,
    find_separator as find_separator,
)
from .streams import format_of as format_of, open_bytes as open_bytes, open_text as open_text
from .tables import (
    Cells as Cells,
    Records as Records,
    Row as Row,
    Rows as Rows,
    Table as Table,
    describe as describe,
)
from .writing import (
    Record as Record,
    case_row as case_row,
    locked as locked,
    replacing as replacing,
    spread as spread,
    to_frame as to_frame,
    write_rows as write_rows,
    write_text as write_text,
)
