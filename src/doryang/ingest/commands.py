"""The commands `plan` and `forget`."""

from typing import Annotated

import typer

import doryang
from doryang.console.options import Config, Json, Store
from doryang.console.output import print_message, print_result

commands = typer.Typer()


@commands.command()
def plan(
    drop: Annotated[float, typer.Option(metavar="X", help="The fall in a mean to notice.")] = 0.05,
    within: Annotated[str, typer.Option(metavar="TIME", help="Such as 12h, 2d or 1w.")] = "1d",
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: faithfulness.")
    ] = None,
    queries_per_day: Annotated[
        float | None, typer.Option(metavar="N", help="Default: as stored.")
    ] = None,
    share: Annotated[
        float | None,
        typer.Option(metavar="X", help="Of one segment, such as 0.1. Default: the stored ones."),
    ] = None,
    mean: Annotated[
        float | None, typer.Option(metavar="X", help="The usual score. Default: as stored.")
    ] = None,
    cost_per_sample: Annotated[
        float | None, typer.Option(metavar="DOLLARS", help="Default: from the judges' prices.")
    ] = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Find the sampling rate, and its cost, that notices a drop in time.

    Shows what all traffic and each segment need. What you leave out is taken from the last two
    weeks in the store. It writes nothing.
    """
    from doryang.ingest.views import plan_view

    found = doryang.plan_sampling(
        drop,
        within,
        metric=metric,
        queries_per_day=queries_per_day,
        share=share,
        mean=mean,
        cost_per_sample=cost_per_sample,
        config=config,
        store=store,
    )
    print_result(as_json, lambda: found, lambda: plan_view(found))


@commands.command()
def forget(
    user: Annotated[
        list[str],
        typer.Option(metavar="ID", help="As your application sends it. Repeat for several."),
    ],
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Erase a user's samples, and every copy of them in the store.

    Run it with the server's redaction key. Your own files are not changed; it names those that it
    knows to hold the user's text. It fails while samples made under another key remain.
    """
    from doryang.ingest.views import forgotten_message

    forgotten = doryang.forget_user(user, config=config, store=store)
    message = forgotten_message(forgotten, {"--config": config, "--store": store})
    print_message(as_json, forgotten, message)
