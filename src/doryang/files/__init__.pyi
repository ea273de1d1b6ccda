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
    parse_json as parse_json,
    quoted as quoted,
    text_unless_placeholder as text_unless_placeholder,
    to_python as to_python,
)
from .editing import Edit as Edit, EditableFile as EditableFile
from .flattening import (
    mark_absent_outputs as mark_absent_outputs,
    without_formula_escape as without_formula_escape,
)
from .headers import Fields as Fields, header_key as header_key
from .limits import (
    MAX_ROW_CHARACTERS as MAX_ROW_CHARACTERS,
    MAX_TITLE_ROWS as MAX_TITLE_ROWS,
    MB as MB,
    TOO_DEEP as TOO_DEEP,
    TOO_LONG as TOO_LONG,
)
from .spellings import time_readings as time_readings
from .spreadsheets import (
    filled_lines as filled_lines,
    find_header as find_header,
    find_separator as find_separator,
)
from .streams import format_of as format_of, open_bytes as open_bytes, open_text as open_text
from .tables import (
    Cells as Cells,
    NumberedRecords as NumberedRecords,
    Row as Row,
    Rows as Rows,
    TableReader as TableReader,
    input_name as input_name,
)
from .writing import (
    Record as Record,
    atomic_path as atomic_path,
    case_row as case_row,
    diffable_json as diffable_json,
    locked as locked,
    to_frame as to_frame,
    write_rows as write_rows,
    write_text as write_text,
)
