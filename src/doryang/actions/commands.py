"""The command `actions`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import doryang
from doryang.console.options import Columns, Config, Json, Store, column_map
from doryang.console.output import print_result

if TYPE_CHECKING:
    from collections.abc import Sequence

    from doryang.actions.records import ActionTask

actions = typer.Typer(help="List, try and retry what events trigger.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(actions, name="actions")


@actions.command("list")
def list_(
    limit: Annotated[int, typer.Option(metavar="N", help="How many events.")] = 20,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """List the newest events, what each triggered, and how that ended."""
    from doryang.actions.views import events_view

    found = doryang.list_actions(limit=limit, config=config, store=store)
    print_result(as_json, lambda: {"events": found}, lambda: events_view(found))


@actions.command("try")
def try_(
    file: Annotated[
        Path | None, typer.Argument(help="Scored history to replay. Default: the stored events.")
    ] = None,
    column: Columns = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Show what the action rules would have done. Nothing is sent or run.

    Each alert counts once, with its final size, so this does not show when a growing drop would
    have met a rule.
    """
    from doryang.actions.views import replay_view

    replay = doryang.try_actions(file, columns=column_map(column), config=config, store=store)
    print_result(as_json, lambda: replay, lambda: replay_view(replay))


@actions.command("test")
def test(
    receiver: Annotated[str, typer.Argument(help="Its name in the settings.")],
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Send a test message to a receiver. Exits with 1 if it is not delivered."""
    _report([doryang.send_test_message(receiver, config=config, store=store)], as_json)


@actions.command()
def retry(config: Config = None, store: Store = None, as_json: Json = False) -> None:
    """Send the messages that failed or are waiting. Exits with 1 if one is still not delivered.

    No command is run.
    """
    _report(doryang.retry_messages(config=config, store=store), as_json)


def _report(messages: "Sequence[ActionTask]", as_json: bool) -> None:
    from doryang.actions.views import messages_view

    print_result(as_json, lambda: {"messages": messages}, lambda: messages_view(messages))
    if any(message.state != "done" for message in messages):
        raise typer.Exit(1)
