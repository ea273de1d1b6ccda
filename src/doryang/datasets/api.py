"""The documented functions: build, label, generate, check and refresh a case set, and drift.

What needs the store or the judges is imported late, so that the other commands start quickly.
"""

import os
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from pathlib import Path, PurePath
from typing import Unpack

from msgspec.structs import replace

from doryang.datasets import checks
from doryang.datasets.alignment import align, recipe_for
from doryang.datasets.building import build_notes, check_recipe, draw_cases, new_set
from doryang.datasets.corpus import is_folder, read_corpus
from doryang.datasets.drift import measure_drift
from doryang.datasets.labelling import apply_sheet, labelling_progress, sheet_rows, with_candidates
from doryang.datasets.records import (
    TRIES_PER_CASE,
    BuildResult,
    CaseSet,
    Drift,
    GenerationResult,
    LabellingProgress,
    Manifest,
    ModelChoice,
    Recipe,
    RefreshResult,
    Revision,
    SetChecks,
    was_drawn,
)
from doryang.datasets.refresh import Proposal
from doryang.datasets.reweighting import find_weighting
from doryang.datasets.set_files import (
    check_set_format,
    manifest_path,
    read_manifest,
    read_set,
    write_set,
)
from doryang.datasets.traffic import case_weights, read_traffic, set_columns
from doryang.files import (
    CellError,
    Fields,
    Rows,
    TableReader,
    header_key,
    input_name,
    locked,
    time_readings,
    write_rows,
)
from doryang.project import Location, Project
from doryang.providers import Meter
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.runs import PRODUCTION, Usage
from doryang.render.progress import progress_bar
from doryang.runs import (
    CostEstimate,
    Options,
    Results,
    blocking,
    case_set_hash,
    open_project,
    open_redactor,
    project_embedder,
    total_usage,
)

_RUNS_FOR_CANDIDATES = 10
_RUNS_FOR_SCORES = 50
"""How many of the latest runs are searched."""


async def abuild_cases(
    log: Rows,
    to: Location | None = None,
    *,
    size: int = 200,
    by: str | Sequence[str] = (),
    minimums: Mapping[str, float] | None = None,
    risks: Mapping[str, float] | None = None,
    without: str | Sequence[str] = (),
    since: date | str | None = None,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> BuildResult:
    """Draw a weighted case set from a query log and write it, as `doryang cases build` does.

    `log` is a file, rows, or "production". `by` names the columns to stratify by: by default the
    log's `segment`, or else topics. `minimums` gives a stratum a number of cases, or below 1 a
    share of the set. `risks` multiplies a stratum's share of the cases. Their keys are a stratum's
    name, one of its values, or a keyword of its topic. `without` keeps columns out of both files.
    The same log, options and `seed` draw the same cases. An existing set is never replaced.
    """
    project = Project.open(config, store)
    path = _new_set_path(project, to)
    recipe = Recipe(
        size=size,
        by=(by,) if isinstance(by, str) else tuple(by),
        minimums={str(name): float(least) for name, least in (minimums or {}).items()},
        risks={str(name): float(factor) for name, factor in (risks or {}).items()},
        seed=seed,
        columns=dict(columns or {}),
        without=(without,) if isinstance(without, str) else tuple(without),
    )
    check_recipe(recipe)
    start, today = _start_time(since), _today()
    traffic = read_traffic(resolve_log(log, project), open_redactor(project), columns, since=start)
    async with project_embedder(project) as embedder:
        draw = await draw_cases(traffic, recipe, embedder, today, start)
    case_set = replace(new_set(draw, today), columns=project.columns())
    with locked(path):
        _refuse_existing(path)  # reading a large log takes a while
        write_set(case_set, path)
    notes = [*build_notes(draw), *_how_to_run(path, project)]
    return BuildResult(
        path=str(path),
        manifest=str(manifest_path(path)),
        cases=len(draw.cases),
        smoke=sum(case.metadata["split"] == "smoke" for case in draw.cases),
        by=draw.population.recipe.by,
        traffic=draw.traffic,
        snapshot=len(draw.snapshot.queries),
        notes=tuple(notes),
    )


def cases_to_label(
    cases: Location | None = None,
    *,
    size: int = 20,
    to: Location | None = None,
    run: Results | str | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> LabellingProgress:
    """List the `size` cases to label next, as `doryang cases label` does.

    `to` names a sheet to write. Prefer .xlsx: a spreadsheet that opens a CSV file turns the id 007
    into 7. Each case has up to 20 candidate chunks, from `run` or else from the latest of the last
    ten runs that answered it.
    """
    if size < 1:
        raise InputError("--size must be at least 1.")
    if to is not None and Path(to).exists():
        raise InputError(f"{to} exists, and may hold someone's labels. Choose another name.")
    project = Project.open(config, store)
    path = _set_path(project, cases)
    found = labelling_progress(read_set(path, project.columns()).cases, str(path), size)
    items = with_candidates(found.next, _runs(project, run, _RUNS_FOR_CANDIDATES))
    notes = []
    if bare := sum("relevant_ids" in item.needs and not item.candidates for item in items):
        notes.append(
            f"No chunks to tick for {bare:,} of these. They come from `doryang run`, "
            "if the application returns its chunks with ids."
        )
    sheet = None if to is None or not items else os.fspath(to)
    if sheet:
        write_rows(sheet_rows(items), Path(sheet))
    return replace(found, next=items, sheet=sheet, notes=tuple(notes))


def label_cases(
    sheet: Rows, cases: Location | None = None, *, config: Location | None = None
) -> LabellingProgress:
    """Put a filled-in sheet into the set, as `doryang cases label --from` does.

    Either the whole sheet is taken, or it is refused with the row at fault. It adds to the gold
    that a case has. Gold that it replaces is kept in the manifest's history.
    """
    project = Project.open(config)
    path = _set_path(project, cases)
    with locked(path):
        case_set, changes = apply_sheet(read_set(path, project.columns()), sheet, _today())
        if changes:
            write_set(case_set, path)
    notes = [] if changes else ["The set has all of these labels already."]
    if replaced := [change.cases[0] for change in changes[1:]]:
        notes.append(
            f"Replaced earlier labels, which the manifest's history keeps: {', '.join(replaced)}."
        )
    changed = changes[0].cases if changes else ()
    return replace(
        labelling_progress(case_set.cases, str(path), 0), changed=changed, notes=tuple(notes)
    )


async def agenerate_cases(
    corpus: Rows,
    to: Location | None = None,
    *,
    size: int = 50,
    model: ModelChoice = None,
    **options: Unpack[Options],
) -> GenerationResult:
    """Write a set of checked, synthetic cases from a corpus, as `doryang cases generate` does.

    `corpus` is a table of chunks with `id` and `text`, or a folder of .txt and .md files. Chunks
    are redacted before any model sees them. `model` writes the questions: a model, a judge's name
    or a `[[judges]]` table; by default the first judge that is a language model. An existing set
    is never replaced. Generated questions share more words with their chunks than users' questions
    do, which flatters retrieval.
    """
    from doryang.datasets.generating import open_generator

    project = open_project(options)
    path, meter = _new_set_path(project, to), Meter(project.settings.budget)
    async with open_generator(corpus, size, model, options, meter) as generator:
        with progress_bar(options.get("progress", True)) as advance:
            await generator.run(advance)
    generator.refuse_if_interrupted(meter, cached=project.settings.cache)
    origin, today, writer = PurePath(input_name(corpus)).name, _today(), generator.model.name
    cases, chunks, chunks_file = generator.cases(origin, today), generator.corpus.chunks, None
    if cases:
        summary = f"{writer} wrote {len(cases):,} synthetic cases from {origin}."
        manifest = Manifest(history=(Revision(today, "generate", summary),))
        with locked(path):
            _refuse_existing(path)
            if is_folder(corpus):
                # It is not redacted, so it goes where version control does not look.
                chunks_file = path.resolve().with_name(".doryang") / f"{path.name}.chunks.jsonl"
                write_rows([{"id": chunk.id, "text": chunk.text} for chunk in chunks], chunks_file)
            write_set(CaseSet(cases, manifest, project.columns()), path)
    notes = _generation_notes(size - len(cases), path if cases else None, chunks_file, project)
    return GenerationResult(
        path=str(path) if cases else None,
        model=writer,
        cases=len(cases),
        shortfall=size - len(cases),
        kinds=generator.kinds,
        chunks=len(chunks),
        gold_chunks=len({id for case in cases for id in case.relevant_ids or ()}),
        chunks_file=str(chunks_file) if chunks_file else None,
        rejected=dict(Counter(each.reason for each in generator.rejections).most_common()),
        rejections=tuple(generator.rejections),
        usage=total_usage(meter.usage()),
        notes=tuple(notes),
    )


async def aestimate_generation_cost(
    corpus: Rows, *, size: int = 50, model: ModelChoice = None, **options: Unpack[Options]
) -> tuple[Usage, ...]:
    """What `generate_cases` would spend if no question were rejected. No model is called."""
    from doryang.datasets.generating import open_generator

    meter = Meter(open_project(options).settings.budget, dry_run=True)
    async with open_generator(corpus, size, model, options, meter) as generator:
        await generator.estimate()
    return CostEstimate(total_usage(meter.usage()), meter.budget)


async def acheck_drift(
    reference: Rows,
    window: Rows,
    *,
    by: str | Sequence[str] | None = None,
    since: datetime | None = None,
    columns: Mapping[str, str] | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> Drift:
    """Compare a case set, or an earlier log, with a window of traffic, as `doryang drift` does.

    A built set counts as its snapshot of traffic, which is the most sensitive reference. Any other
    set counts as its cases, by their weights. Both sides are redacted as they are read.

    Topics are always compared, and so are the columns in `by`: by default, the categorical ones
    that both sides have. `since` cuts the window. `columns` maps fields to the window's headers,
    and to the reference's where it has the same. Those that a set was built with are remembered.
    """
    project = Project.open(config, store)
    redactor = open_redactor(project)
    reference, window = resolve_log(reference, project), resolve_log(window, project)
    asked = [by] if isinstance(by, str) else by
    if isinstance(reference, Iterator):
        reference = list(reference)
    manifest = read_manifest(Path(reference)) if isinstance(reference, str | os.PathLike) else None
    own = _columns_in(set_columns(project), reference) | _columns_in(columns or {}, reference)
    headers = _log_columns(window, manifest, columns)
    sides = (
        read_traffic(reference, redactor, own, text_optional=True),
        read_traffic(window, redactor, headers, since=since, text_optional=True),
    )
    for side in sides:
        for column in asked or ():
            if why := side.left_out.get(column):
                raise InputError(
                    f"{side.source}: '{column}' is not compared, because {why}. "
                    f"If it is a category, add --column segment={column} --by segment."
                )
    async with project_embedder(project) as embedder:
        return await measure_drift(*sides, embedder, columns=asked)


async def acheck_cases(
    cases: Location | None = None,
    *,
    traffic: Rows | None = None,
    run: Results | str | None = None,
    production: Results | Rows | None = None,
    drop: float = 0.05,
    columns: Mapping[str, str] | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> SetChecks:
    """Check whether a case set still represents traffic, as `doryang cases check` does.

    `traffic` is a log of today's queries. `run` defaults to the latest run of exactly these cases.
    `production` is a run, or rows with scores. `drop` is the fall in a mean, as a share of its
    scale, that the set should show. A check that lacks its input is listed as not checked.
    """
    if not 0.001 <= drop < 1:
        raise InputError(f"--drop is a share of the scale from 0.001 to below 1, not {drop:g}.")
    project = Project.open(config, store)
    path = _set_path(project, cases)
    case_set = read_set(path, project.columns())
    scored = _run_of(case_set.cases, run, project)
    refresh = _refresh_command(traffic, cases, columns)
    drift, groups, queries = None, None, 0.0
    if traffic is not None:
        redactor, manifest = open_redactor(project), case_set.manifest
        headers = _log_columns(traffic, manifest, columns)
        log = read_traffic(resolve_log(traffic, project), redactor, headers)
        reference = read_traffic(path, redactor, set_columns(project))
        async with project_embedder(project) as embedder:
            drift = await measure_drift(reference, log, embedder)
            weighting, _ = await find_weighting(
                case_set.cases, log, None, redactor, embedder, manifest
            )
        groups, queries = weighting.groups(), log.size
    found = [
        checks.check_age(case_set, project.settings.refresh, _today(), refresh),
        checks.drift_as_check(drift, refresh),
        checks.check_strata(case_set, groups, queries, refresh),
        checks.check_size(case_weights(case_set.cases), scored, drop, refresh),
        checks.check_failures(scored, refresh),
        checks.check_production(scored, production, refresh),
    ]
    return SetChecks(
        path=str(path),
        cases=len(case_set.cases),
        run=scored.id if scored else None,
        warnings=tuple(check for check in found if check.outcome == "warning"),
        not_checked=tuple(check for check in found if check.outcome == "not_checked"),
        passed=tuple(check for check in found if check.outcome == "passed"),
    )


async def arefresh_cases(
    log: Rows | None = None,
    cases: Location | None = None,
    *,
    apply: bool = False,
    corpus: Rows | None = None,
    size: int | None = None,
    since: date | str | None = None,
    redraw: bool = False,
    retire_hand_written: bool = False,
    columns: Mapping[str, str] | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> RefreshResult:
    """Bring a case set up to date with a log, a corpus or both, as `doryang cases refresh` does.

    Nothing is written without `apply`, and the same set, log and corpus give the same proposal.
    The new weights are unbiased for the log. With `redraw`, no earlier weight is kept. `size` is a
    size to grow to; a smaller one removes nothing. Cases that nobody asks any more retire to the
    manifest, but hand-written ones only with `retire_hand_written`. Gold whose chunks changed in
    `corpus` moves to the case's `stale_labels`.
    """
    if log is None and (corpus is None or size or since or redraw or retire_hand_written):
        raise InputError("Name a log of today's queries. Only --corpus works without one.")
    project = Project.open(config, store)
    path = _set_path(project, cases)
    check_set_format(path)
    case_set, today = read_set(path, project.columns()), _today()
    proposal = Proposal(case_set, today)
    if log is not None:
        start, redactor = _start_time(since), open_redactor(project)
        headers = _log_columns(log, case_set.manifest, columns)
        traffic = read_traffic(resolve_log(log, project), redactor, headers, since=start)
        proposal.redact(redactor)
        redacted = proposal.case_set
        recipe = replace(recipe_for(redacted, traffic, size), columns=headers)
        check_recipe(recipe)
        async with project_embedder(project) as embedder:
            alignment = await align(redacted, traffic, recipe, redactor, embedder, today, start)
        proposal.follow_traffic(alignment, redraw=redraw, retire_hand_written=retire_hand_written)
    if corpus is not None:
        proposal.follow_corpus(read_corpus(corpus))
    if apply and proposal.case_set != case_set:
        with locked(path):
            if read_set(path, project.columns()) != case_set:
                raise InputError(
                    f"{path} changed while it was being refreshed. Repeat the command."
                )
            write_set(proposal.case_set, path)
    return proposal.result(str(path), applied=apply)


build_cases = blocking(abuild_cases)
generate_cases = blocking(agenerate_cases)
estimate_generation_cost = blocking(aestimate_generation_cost)
check_drift = blocking(acheck_drift)
check_cases = blocking(acheck_cases)
refresh_cases = blocking(arefresh_cases)


def resolve_log(log: Rows, project: Project) -> Rows:
    """The rows of a log. The name `production` stands for the sampled traffic."""
    if not (isinstance(log, str | Path) and str(log) == PRODUCTION):
        return log
    from doryang.runs import find_run
    from doryang.samples import SampleLog

    return SampleLog(find_run(project.open_database(create=False), PRODUCTION).database)


def manifest_of(cases: Sequence[Case], project: Project) -> Manifest:
    """The manifest of the project's set, if these cases were drawn for it; else an empty one."""
    drawn, path = {case.id for case in cases if was_drawn(case)}, _set_path(project, None)
    if drawn and read_manifest(path):
        case_set = read_set(path, project.columns())
        if drawn <= {case.id for case in case_set.cases}:
            return case_set.manifest
    return Manifest()


def _set_path(project: Project, given: Location | None) -> Path:
    if given is not None:
        return Path(given)
    path = project.set_file
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _new_set_path(project: Project, given: Location | None) -> Path:
    path = _set_path(project, given)
    check_set_format(path)
    _refuse_existing(path)
    return path


def _refuse_existing(path: Path) -> None:
    for taken in (path, manifest_path(path)):
        if taken.exists():
            raise InputError(
                f"{taken} exists, and may hold labels. Bring that set up to date with "
                "`doryang cases refresh`, or name a new file with --to."
            )


def _log_columns(
    log: Rows, manifest: Manifest | None, given: Mapping[str, str] | None
) -> dict[str, str]:
    """The headers of the log that the set was drawn from, except where others are `given`."""
    recipe = manifest.recipe if manifest and input_name(log) != PRODUCTION else None
    return {**(recipe.columns if recipe else {}), **(given or {})}


def _columns_in(columns: Mapping[str, str], reference: Rows) -> dict[str, str]:
    """Those of `columns` that the reference has. A case set need not share the headers of a log."""
    if not columns:
        return {}
    first = next(iter(TableReader(reference, Fields({"question": ()}))), None)
    headers = {"", "question", *map(header_key, first.others if first else ())}
    return {field: header for field, header in columns.items() if header_key(header) in headers}


def _start_time(since: date | str | None) -> datetime | None:
    if since is None:
        return None
    try:
        moments = set(time_readings(since).values())
    except CellError as error:
        raise InputError(f"--since: {error}") from None
    if len(moments) > 1:
        raise InputError(f"--since: {since} is ambiguous. Write it like 2026-03-31.")
    return moments.pop()


def _today() -> date:
    return datetime.now(UTC).date()


def _runs(project: Project, given: Results | str | None, latest: int) -> Iterator[Results]:
    """The given run, or else the finished ones among the `latest`, newest first."""
    from doryang.runs import find_run, stored_runs

    if isinstance(given, Results):
        yield given
    elif given is not None:
        yield Results(find_run(project.open_database(create=False), given))
    else:
        stored = stored_runs(project.open_database(create=False), latest)
        yield from (Results(each) for each in stored if each.record.finished)


def _run_of(cases: Sequence[Case], given: Results | str | None, project: Project) -> Results | None:
    """The given run, or else the latest run of exactly these cases."""
    runs = _runs(project, given, _RUNS_FOR_SCORES)
    if given is None:
        wanted = case_set_hash(cases)
        return next((run for run in runs if run.fingerprint.cases == wanted), None)
    run = next(runs)
    if set(run.ids) != {case.id for case in cases}:
        raise InputError(
            f"Run {run.id} is of other cases than the set has today, so its scores say nothing "
            "about the set. Make a new one with `doryang run`, or leave --run out."
        )
    return run


def _refresh_command(
    log: Rows | None, cases: Location | None, columns: Mapping[str, str] | None
) -> str:
    words = ["doryang", "cases", "refresh"]
    words.append(os.fspath(log) if isinstance(log, str | os.PathLike) else "LOG")
    if cases is not None:
        words += ["--cases", os.fspath(cases)]
    for field, header in (columns or {}).items():
        words += ["--column", f"{field}={header}"]
    return shlex.join(words)


def _how_to_run(path: Path, project: Project) -> list[str]:
    """A note for a new set, unless the settings name it already."""
    if project.settings.cases and project.cases_file.resolve() == path.resolve():
        return []
    name = Path(os.path.relpath(path, project.root)).as_posix()
    return [f'To run this set, put cases = "{name}" in doryang.toml.']


def _generation_notes(
    missing: int, path: Path | None, chunks_file: Path | None, project: Project
) -> list[str]:
    notes = []
    if missing:
        notes.append(
            f"{missing:,} short: each kind stops after {TRIES_PER_CASE} tries a case, or when its "
            "chunks run out. Use a stronger model, a larger corpus or a smaller --size."
        )
    if chunks_file:
        notes.append(
            f"The gold ids name the chunks in {chunks_file}. Retrieval metrics hold only if the "
            "application indexes those; otherwise generate from a table of its own chunks."
        )
    if path:
        notes.append(
            "A model wrote these cases, and they are not what users ask: read them before you "
            "commit, as redaction can miss names and addresses."
        )
        notes += _how_to_run(path, project)
    return notes
