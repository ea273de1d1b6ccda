"""The gate's commands."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import doryang
from doryang.console.options import Budget, Config, Html, Json, Store, ending_in
from doryang.console.output import (
    print_error,
    print_message,
    print_result,
    reserve_stdout,
    write_text,
)
from doryang.runs import api_options, file_or_run

if TYPE_CHECKING:
    from doryang.gate.records import GateResult, RuleProof

commands = typer.Typer()

Split = Annotated[
    str | None, typer.Option(metavar="NAME", help="Only the cases with this value of `split`.")
]
Base = Annotated[
    str | None,
    typer.Option(metavar="REF", help="The target branch. Default: the one that CI names."),
]


@commands.command()
def baseline(
    more: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="")] = None,
    runs: Annotated[int, typer.Option(min=1, metavar="N", help="How often to run.")] = 3,
    earlier: Annotated[
        list[str] | None,
        typer.Option("--from", metavar="RUN...", help="Use these healthy runs or answer files."),
    ] = None,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Why rules may be loosened.")
    ] = None,
    split: Split = None,
    html: Html = None,
    budget: Budget = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Measure the noise, propose and prove rules, and write baseline.json.

    Commit the file together with the code that it measured. Existing rules are kept, and loosening
    one needs --reason.

    Exits with 0 once the file is written, even if a rule is too tight or cannot fail: `prove`
    checks that. Writes nothing and exits with 3 if a judgement is missing.
    """
    proof = doryang.measure_baseline(
        runs,
        earlier=_files_or_runs(earlier, more, config, store),
        reason=reason,
        split=split,
        **api_options(config, store, budget=budget),
    )
    _print_proof(proof, html, as_json)


@commands.command()
def prove(
    html: Html = None,
    budget: Budget = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Plant defects, and see which rules catch them.

    The baseline is not changed. Exits with 1 if a rule fails on healthy runs, or if no planted
    defect can make it fail. Otherwise exits with 3 if a rule could not be tried.
    """
    proof = doryang.prove_rules(**api_options(config, store, budget=budget))
    _print_proof(proof, html, as_json)
    raise typer.Exit(proof.exit_status)


@commands.command()
def needs(
    download: Annotated[
        bool, typer.Option("--download", help="Also put the models in the Hugging Face cache.")
    ] = False,
    base: Base = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """List the packages and models that the gate needs in CI.

    It reads the settings here and on the target branch, and prints a file for `pip install -r`.
    Comments in that file name the extras and the models.
    """
    from doryang.gate.needs import find_needs
    from doryang.project import Project

    found = find_needs(Project.open(config), base, download=download)
    print_message(as_json, found, found.requirements_file)


@commands.command()
def gate(
    answers: Annotated[
        list[Path] | None,
        typer.Argument(help="Answer files or runs to check, in place of the application."),
    ] = None,
    split: Split = None,
    base: Base = None,
    junit: Annotated[
        Path | None,
        typer.Option(metavar="FILE", callback=ending_in(".xml"), help="Also write JUnit XML."),
    ] = None,
    html: Html = None,
    markdown: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", callback=ending_in(".md"), help="Also write Markdown, for a comment."
        ),
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Also print every finding, blamed case and rule.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Seeds the statistical tests.")] = 0,
    budget: Budget = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Block a change that makes things worse, with the cases to blame.

    Stores the run and the decision. It reads git history, but never fetches or changes it. On
    GitHub Actions, it also writes a job summary and annotations. In --junit, a breach is a failure,
    and what could not be decided is an error. The summary, --markdown and --html quote questions,
    answers and chunks.

    Exits with 0 if the change passes, 1 if it fails, and 3 if the gate is undecided.
    """
    from doryang.gate.views.ci import gate_markdown, junit_xml
    from doryang.gate.views.decision import gate_view
    from doryang.gate.views.page import gate_page

    result = doryang.check_gate(
        [file_or_run(name, config, store) for name in answers or ()],
        split=split,
        base=base,
        seed=seed,
        **api_options(config, store, budget=budget),
    )
    run = doryang.load_run(result.run, config=config, store=store)
    if junit:
        write_text(junit, junit_xml(result))
    if html:
        write_text(html, gate_page(result, run))
    if markdown:
        write_text(markdown, gate_markdown(result, run))
    print_result(as_json, lambda: result, lambda: gate_view(result, run, full=full))
    _tell_github(result, run, as_json)
    raise typer.Exit(result.exit_status)


@commands.command()
def accept(
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why the change is meant.")],
    more: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="")] = None,
    base: Annotated[
        str | None,
        typer.Option(
            metavar="REF", help="The target branch. Default: CI's, or the default branch."
        ),
    ] = None,
    answers: Annotated[
        list[str] | None,
        typer.Option("--from", metavar="RUN...", help="Answer files or runs of the new version."),
    ] = None,
    exclude: Annotated[
        str | None, typer.Option(metavar="METRICS", help="Also take these out of the gate.")
    ] = None,
    budget: Budget = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Record that a change is meant, so that the next gate passes.

    Runs the gate, and appends the reason and all that it covers to baseline.accepted.json. If
    scores got worse, or the cases, the judge or the rules changed, it also measures the baseline
    again and moves each limit that trips, a stated one in doryang.toml. Commit those files.

    Exits with 2 if there is nothing to accept, or if a metric's limit would move a second time.
    """
    from doryang.gate.views.proof import acceptance_view

    accepted, path = doryang.accept_change(
        reason,
        base=base,
        answers=_files_or_runs(answers, more, config, store),
        exclude=exclude,
        offer=_offer if sys.stdin.isatty() and not as_json else None,
        **api_options(config, store, budget=budget),
    )
    document = {"accepted": accepted, "path": str(path)}
    print_result(as_json, lambda: document, lambda: acceptance_view(accepted, path))


def _offer(cause: str, metrics: Sequence[str]) -> bool:
    print_error(cause)
    return typer.confirm(f"Take {', '.join(metrics)} out of the gate instead?", err=True)


def _files_or_runs(
    listed: list[str] | None, more: list[Path] | None, config: Path | None, store: str | None
) -> list["Path | doryang.Run"]:
    names = [Path(name) for each in listed or () for name in each.split(",")] + (more or [])
    return [file_or_run(name, config, store) for name in names]


def _print_proof(proof: "RuleProof", html: Path | None, as_json: bool) -> None:
    from doryang.gate.views.proof import proof_page, proof_view

    if html:
        write_text(html, proof_page(proof))
    print_result(as_json, lambda: proof, lambda: proof_view(proof))


def _tell_github(result: "GateResult", run: "doryang.Run", as_json: bool) -> None:
    from doryang.gate.views import ci

    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(summary).open("a", encoding="utf-8") as file:
            file.write(ci.gate_markdown(result, run))
    if os.environ.get("GITHUB_ACTIONS") == "true":
        # The runner reads commands from standard error too, which keeps --json clean.
        for line in ci.annotations(result, run):
            print(line, file=None if as_json else reserve_stdout(), flush=True)
