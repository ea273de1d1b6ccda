"""The commands `sheet`, `calibrate`, `audit`, `improve` and `weights`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

import doryang
from doryang.calibration.audit import SAMPLE, TOLERANCE
from doryang.console import options
from doryang.console.output import CANNOT_TELL, print_message, print_result, write_text
from doryang.runs import api_options, print_estimate

commands = typer.Typer()

LabelledMetrics = Annotated[
    str | None, typer.Option(metavar="A,B", help="Default: all that have labels.")
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="Keep together the cases that share this column's value."),
]


@commands.command()
def sheet(
    to: Annotated[Path, typer.Option(metavar="FILE", help="Such as labels.xlsx or labels.csv.")],
    run: options.RunName = "latest",
    size: Annotated[int, typer.Option(min=1, metavar="N", help="How many answers.")] = 100,
    metrics: Annotated[
        str, typer.Option(metavar="A,B", help="To label. Default: the first judged one.")
    ] = "",
    by: options.By = None,
    seed: Annotated[int | None, typer.Option(min=0, metavar="N", help="Repeat a draw.")] = None,
    config: options.Config = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Draw answers at random for people to label.

    Writes a new file without the judge's scores, and never replaces one. Answers are drawn within
    segments, and those on which a panel disagrees three times as often. Fill it in from the top:
    stopping early keeps the sample random, but skipping the hard rows does not.
    """
    found = doryang.load_run(run, by=by, config=config, store=store)
    rows = doryang.write_sheet(to, found, metrics, size=size, seed=seed)
    message = (
        f"Wrote {rows:,} rows to {to}. Fill in `value` from the top, with yes, no or a number from "
        f"0 to 1, then:\ndoryang calibrate {shlex.quote(str(to))} --run {found.id}"
    )
    print_message(as_json, {"run": found.id, "path": str(to), "rows": rows}, message)


@commands.command()
def calibrate(
    labels: Annotated[
        Path | None, typer.Argument(help="With id, metric and value. Default: the stored labels.")
    ] = None,
    run: Annotated[
        str, typer.Option("--run", metavar="RUN", help="The run whose answers were labelled.")
    ] = "latest",
    scale: Annotated[
        list[str] | None,
        typer.Option(metavar="[METRIC=]LOW-HIGH", help="Of the ratings, such as 1-5."),
    ] = None,
    random: Annotated[
        bool, typer.Option("--random", help="Labels without a probability were drawn at random.")
    ] = False,
    by: options.By = None,
    column: options.Columns = None,
    html: options.Html = None,
    config: options.Config = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Check the judge against people's labels, and correct its mean.

    Stores the labels and a calibration record. One unknown id or value out of range stops the
    import, and nothing is stored. If the gate requires a trusted judge, it also writes
    calibration.json, which is to be committed.

    Exits with 0 if the judge is trusted, 1 if it is untrusted, and 3 if more labels are needed.
    With several metrics, the worst counts.
    """
    from doryang.calibration.label_files import parse_scale
    from doryang.calibration.views import calibration_view

    found = doryang.load_run(run, by=by, config=config, store=store)
    stated = (text.rpartition("=") for text in scale or ())
    result = doryang.calibrate(
        labels,
        found,
        scale={metric or None: parse_scale(ends) for metric, _, ends in stated},
        random=random,
        columns=options.column_map(column),
        config=config,
    )
    if html:
        from doryang.calibration.page import calibration_page

        write_text(html, calibration_page(result, found))
    print_result(as_json, lambda: result, lambda: calibration_view(result, found))
    raise typer.Exit(result.exit_status)


@commands.command()
def audit(
    runs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RUN]...", help="Whose answers to use. Default: the latest run."),
    ] = None,
    metrics: Annotated[
        str | None, typer.Option(metavar="A,B", help="Default: those judged from the answer.")
    ] = None,
    sample: Annotated[
        int, typer.Option(min=1, metavar="N", help="Answers to probe, each judged up to 8 times.")
    ] = SAMPLE,
    tolerance: Annotated[
        float, typer.Option(metavar="SHARE", help="The largest effect that is harmless.")
    ] = TOLERANCE,
    generator: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Names the model behind each answer.")
    ] = None,
    adjusted: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the length-adjusted scores.")
    ] = None,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Audit verdicts recorded in both orders.")
    ] = None,
    column: options.Columns = None,
    judge: options.Judges = None,
    budget: options.Budget = None,
    dry_run: options.DryRun = False,
    config: options.Config = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Measure judges' position, length, self-preference and style biases.

    An audit never uses the cache, so each one costs anew. A rubric about brevity or format should
    move with the probes: leave it out with --metrics.

    Exits with 1 if a bias is found. Otherwise exits with 3 if judgements failed, nothing could be
    measured or the --adjusted file could not be written. Status 0 allows for unclear probes, so
    read the findings before you call a judge fair.
    """
    from doryang.calibration.audit.views import audit_view

    chosen = api_options(config, store, judge=judge, budget=budget)
    if pairs and (runs or judge or metrics or generator or adjusted or dry_run):
        raise typer.BadParameter("it takes no run and calls no judge", param_hint="--pairs")
    if column and not pairs:
        raise typer.BadParameter("it maps the headers of --pairs", param_hint="--column")
    if adjusted and adjusted.exists():
        raise typer.BadParameter(f"{adjusted} exists; name a new file", param_hint="--adjusted")
    names = runs or []
    if dry_run:
        usage = doryang.estimate_audit_cost(*names, metrics=metrics, sample=sample, **chosen)
        print_estimate(usage, as_json)
        return
    if pairs:
        result = doryang.audit_pairs(pairs, columns=options.column_map(column), tolerance=tolerance)
    else:
        result = doryang.audit_judge(
            *names,
            metrics=metrics,
            sample=sample,
            generator=generator,
            tolerance=tolerance,
            **chosen,
        )

    # The findings were paid for, so they are shown even if the file cannot be written.
    print_result(as_json, result.to_dict, lambda: audit_view(result))
    if adjusted:
        try:
            result.export_adjusted(adjusted)
        except doryang.InputError as error:
            typer.echo(f"Error: {error}", err=True)
            raise SystemExit(result.exit_status or CANNOT_TELL) from None
    raise typer.Exit(result.exit_status)


@commands.command()
def improve(
    run: options.RunName = "latest",
    judge: Annotated[
        list[str] | None,
        typer.Option(metavar="MODEL", help="The candidate judge. Repeat for a panel."),
    ] = None,
    candidate_config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Settings whose judges are the candidate.")
    ] = None,
    candidate: Annotated[
        list[str] | None,
        typer.Option(metavar="RUN", help="Stored scores of the same answers. Repeat for a panel."),
    ] = None,
    metrics: LabelledMetrics = None,
    cluster: Cluster = None,
    budget: options.Budget = None,
    no_cache: options.NoCache = False,
    dry_run: options.DryRun = False,
    config: options.Config = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Compare a candidate judge with a run's own, on the labelled answers.

    Calls no application and stores no run. Trying many candidates on the same labels flatters the
    winner, so confirm your choice on other labels.

    Exits with 0 if the candidate is better on every metric, 1 if it is worse on any, and 3 if
    that is unclear.
    """
    from doryang.calibration.views import improvement_view

    chosen = api_options(config, store, judge=judge, budget=budget, no_cache=no_cache)
    result = (doryang.estimate_candidate_cost if dry_run else doryang.compare_judges)(
        run,
        candidate=candidate or (),
        candidate_config=candidate_config,
        metrics=metrics,
        cluster=cluster,
        **chosen,
    )
    if isinstance(result, tuple):
        print_estimate(result, as_json)
        return
    print_result(as_json, lambda: result, lambda: improvement_view(result))
    raise typer.Exit(result.exit_status)


@commands.command()
def weights(
    runs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RUN]...", help="A panel's run, or a run for each judge."),
    ] = None,
    metrics: LabelledMetrics = None,
    cluster: Cluster = None,
    config: options.Config = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Fit a panel's weights to the labels, and test them on labels held out.

    If they clearly beat equal weights, it prints settings to paste. New weights make a new scorer:
    score the answers again, calibrate, and measure a new baseline.

    Exits with 3 if there are too few labels.
    """
    from doryang.calibration.views import weights_view

    result = doryang.fit_panel_weights(
        runs or "latest", metrics=metrics, cluster=cluster, config=config, store=store
    )
    print_result(as_json, lambda: result, lambda: weights_view(result))
    raise typer.Exit(result.exit_status)
