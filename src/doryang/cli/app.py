"""The list of commands, and how the process ends."""

import atexit
import errno
import gc
import signal
import sys
import traceback
from typing import Annotated

import typer

import doryang
from doryang.actions import commands as actions
from doryang.calibration import commands as calibration
from doryang.cli.command_list import CommandList
from doryang.console import output
from doryang.datasets import commands as datasets
from doryang.demo import commands as demo
from doryang.experiments import commands as experiments
from doryang.gate import commands as gate
from doryang.health import commands as health
from doryang.ingest import commands as ingest
from doryang.monitor import commands as monitor
from doryang.records.errors import DoryangError
from doryang.retrieval import commands as retrieval
from doryang.review import commands as review
from doryang.runs import commands as runs
from doryang.server import commands as server
from doryang.workers import commands as workers

_UNWRITABLE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)

app = typer.Typer(
    cls=CommandList,
    help="Evaluate a RAG application. Start with `doryang demo` or `doryang score FILE`.",
    epilog="Exit status: 0 fine, 1 the check failed, 2 bad input or usage, 3 cannot tell.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for feature in (
    actions,
    calibration,
    datasets,
    demo,
    experiments,
    gate,
    health,
    ingest,
    monitor,
    retrieval,
    review,
    runs,
    server,
    workers,
):
    app.add_typer(feature.commands)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"doryang {doryang.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def _interruption(arguments: list[str]) -> str:
    if arguments[:1] in (["score"], ["run"]) and not {"--fresh", "--dry-run"} & set(arguments):
        return "Interrupted. Finished work is saved; the same command resumes it."
    if arguments[:2] == ["cases", "generate"]:
        return "Interrupted. The same command goes on from the cached replies."
    return "Interrupted."


def main() -> None:
    # A run makes millions of small objects and few cycles.
    gc.set_threshold(100_000, 20, 100)
    atexit.register(gc.freeze)
    # A cancelled CI job then cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="doryang")
    except DoryangError as error:
        output.print_error(str(error))
        sys.exit(error.exit_status)
    except SystemExit as ending:
        if ending.code == 2:
            output.print_error_document("Bad usage; the cause is on standard error.")
        elif ending.code == 130:
            output.print_error(_interruption(sys.argv[1:]))
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _UNWRITABLE:
            place = error.filename or "The output"
            output.print_error(f"{place} cannot be written: {error.strerror}.")
            sys.exit(DoryangError.exit_status)
        # Python's own status, 1, would read as "the check failed".
        traceback.print_exc()
        output.print_error(f"A fault in Doryang stopped the command: {error!r}")
        sys.exit(output.CANNOT_TELL)
