"""Commands on sampled traffic."""

import shlex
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
    """Find the sampling rate, and its cost, that notices a drop in time."""
    from doryang.ingest.terminal import plan_view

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
    """Erase a user's samples, and every copy of them in the store."""
    from doryang.render.wording import counted

    forgotten = doryang.forget_user(user, config=config, store=store)
    lines = [
        f"Erased {counted(forgotten.samples, 'sample')}, with their scores and reviews."
        if forgotten.samples
        else "No sample of this user is stored."
    ]
    lines += [f"Erased {counted(n, 'case')} of run {run}." for run, n in forgotten.runs.items()]
    lines.append("Your files are not changed: exports, reports, sheets, case sets and backups.")
    lines += [f"This file holds the user's text: {file}" for file in forgotten.files]
    if forgotten.set_cases:
        lines.append(f"Remove these cases from the set: {', '.join(forgotten.set_cases)}")
    if forgotten.manifest_lines:
        numbers = ", ".join(map(str, forgotten.manifest_lines))
        lines.append(f"Overwrite the user's text on these lines of the set's manifest: {numbers}")
    if forgotten.set_runs:
        options = {"--config": config, "--store": store}
        # A store's URL may hold a password.
        place = "".join(
            f" {name} {shlex.quote(str(value))}"
            for name, value in options.items()
            if value and "://" not in str(value)
        )
        lines.append("These runs of the set hold them too. To delete the runs:")
        lines += [f"  doryang delete {run}{place}" for run in forgotten.set_runs]
    print_message(as_json, forgotten, "\n".join(lines))
