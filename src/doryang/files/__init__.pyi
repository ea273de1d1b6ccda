from . import writing as writing
from .cases import (
    METADATA_PREFIX as METADATA_PREFIX,
    case_fields as case_fields,
    is_summary_label as is_summary_label,
    output_layout as output_layout,
    read_cases as read_cases,
    read_output as read_output,
    read_scored_cases as read_scored_cases,
)
from .cells.agent_parts import as_arguments as as_arguments, as_tool_calls as as_tool_calls
from .cells.case_parts import (
    as_answer as as_answer,
    as_chunks as as_chunks,
    as_history as as_history,
)
from .cells.json_text import parse_json as parse_json
from .cells.times import time_readings as time_readings, usual_order as usual_order
from .cells.values import (
    CellError as CellError,
    as_data as as_data,
    as_id as as_id,
    as_name as as_name,
    as_text as as_text,
    is_placeholder as is_placeholder,
    native as native,
    shown as shown,
    unless_unfilled as unless_unfilled,
)
from .editing import Edit as Edit, EditableFile as EditableFile
from .formats.flattening import noting_absent as noting_absent, unescaped as unescaped
from .formats.grids import filled as filled, find_header as find_header
from .formats.peers import as_case_rows as as_case_rows
from .formats.separated import find_separator as find_separator
from .formats.streams import (
    format_of as format_of,
    open_bytes as open_bytes,
    open_text as open_text,
)
from .headers import Fields as Fields, plain as plain
from .limits import (
    MAX_ROW_CHARACTERS as MAX_ROW_CHARACTERS,
    MAX_TITLE_ROWS as MAX_TITLE_ROWS,
    MB as MB,
    TOO_DEEP as TOO_DEEP,
    TOO_LONG as TOO_LONG,
)
from .sources import Records as Records, Rows as Rows, describe as describe
from .spreading import spread as spread
from .tables import Cells as Cells, Row as Row, Table as Table
from .writing import (
    Record as Record,
    case_row as case_row,
    locked as locked,
    replacing as replacing,
    to_frame as to_frame,
    write_rows as write_rows,
    write_text as write_text,
)
