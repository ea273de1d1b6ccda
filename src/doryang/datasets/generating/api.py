"""Generate a first set of cases from a corpus."""

from collections import Counter
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from pathlib import Path, PurePath
from typing import Any, Unpack

from doryang.datasets.api import how_to_run, refuse_existing, set_path, utc_today
from doryang.datasets.corpora import is_folder, read_corpus
from doryang.datasets.generating.checking import Checker
from doryang.datasets.generating.corpus import Corpus
from doryang.datasets.generating.prompts import PROMPTS
from doryang.datasets.generating.records import Generated
from doryang.datasets.generating.rounds import TRIES_A_CASE, Rounds
from doryang.datasets.records import CaseSet, Manifest, Revision
from doryang.datasets.set_files import check_format, write_set
from doryang.files import Rows, describe, locked, write_rows
from doryang.judges import Asker, Selective, outcome
from doryang.project import Location, Project
from doryang.providers import CallFailed, Meter, open_chat_model
from doryang.records.errors import InputError, JudgeError
from doryang.records.runs import Usage
from doryang.records.settings import JudgeSettings
from doryang.records.verdicts import REFERENCE_SUPPORT
from doryang.render.progress import progress_bar
from doryang.runs import (
    CostEstimate,
    JudgeSet,
    Options,
    blocking,
    judge_objects,
    open_project,
    open_redactor,
    project_embedder,
    total_usage,
)
from doryang.store import StoredCache

Model = str | Mapping[str, Any] | None
_MOST_CASES = 5000


async def agenerate_cases(
    corpus: Rows,
    to: Location | None = None,
    *,
    size: int = 50,
    model: Model = None,
    **options: Unpack[Options],
) -> Generated:
    """Write a set of checked, synthetic cases from a corpus, as `doryang cases generate` does.

    `model` writes the questions: a model, a judge's name or a `[[judges]]` table; by default the
    first judge that is a language model. An existing set is never replaced.
    """
    project = open_project(options)
    path = set_path(project, to)
    check_format(path)
    refuse_existing(path)
    meter = Meter(project.settings.budget)
    async with _checker(corpus, size, model, options, meter) as checker:
        rounds = Rounds(checker, size)
        with progress_bar(options.get("progress", True)) as advance:
            await rounds.run(advance)
    _refuse_unfinished(rounds, size, meter, project)
    origin, today, writer = PurePath(describe(corpus)).name, utc_today(), checker.asker.model.name
    cases, chunks, chunks_file = rounds.cases(origin, today), checker.corpus.chunks, None
    if cases:
        summary = f"{writer} wrote {len(cases):,} synthetic cases from {origin}."
        manifest = Manifest(history=(Revision(today, "generate", summary),))
        with locked(path):
            refuse_existing(path)
            if is_folder(corpus):
                # Unredacted, so it goes where version control does not look.
                chunks_file = path.resolve().with_name(".doryang") / f"{path.name}.chunks.jsonl"
                write_rows([{"id": chunk.id, "text": chunk.text} for chunk in chunks], chunks_file)
            write_set(CaseSet(cases, manifest, project.columns()), path)
    return Generated(
        path=str(path) if cases else None,
        model=writer,
        cases=len(cases),
        shortfall=size - len(cases),
        kinds=rounds.kinds,
        chunks=len(chunks),
        gold_chunks=len({id for case in cases for id in case.relevant_ids or ()}),
        chunks_file=str(chunks_file) if chunks_file else None,
        rejected=dict(Counter(each.reason for each in rounds.rejections).most_common()),
        rejections=tuple(rounds.rejections),
        usage=total_usage(meter.usage()),
        notes=tuple(_notes(size - len(cases), path if cases else None, chunks_file, project)),
    )


async def aestimate_generation_cost(
    corpus: Rows, *, size: int = 50, model: Model = None, **options: Unpack[Options]
) -> tuple[Usage, ...]:
    """What `generate_cases` would spend if no question were rejected. Nothing is called."""
    meter = Meter(open_project(options).settings.budget, dry_run=True)
    async with _checker(corpus, size, model, options, meter) as checker:
        await Rounds(checker, size).estimate()
    return CostEstimate(total_usage(meter.usage()), meter.budget)


generate_cases = blocking(agenerate_cases)
estimate_generation_cost = blocking(aestimate_generation_cost)


@asynccontextmanager
async def _checker(
    rows: Rows, size: int, model: Model, options: Options, meter: Meter
) -> AsyncIterator[Checker]:
    if not 1 <= size <= _MOST_CASES:
        raise InputError(f"--size must be from 1 to {_MOST_CASES:,}, not {size:,}.")
    project = open_project(options)
    settings, writer = project.settings, _writer(model, options)
    corpus = Corpus(read_corpus(rows), open_redactor(project))
    async with AsyncExitStack() as stack:
        cache = StoredCache(project.database) if settings.cache else None
        chat = open_chat_model(writer, meter, cache)
        stack.push_async_callback(chat.close)
        judging = project.with_settings(embedder=None, rubrics=())
        judge_set = JudgeSet(
            judging, own=judge_objects(options), dry_run=meter.dry_run, meter=meter
        )
        await stack.enter_async_context(aclosing(judge_set))
        (judges,) = judge_set.panels(project.metrics("context_recall")).values()
        if meter.dry_run:
            judges = [judge for judge in judges if judge.name in judge_set.models]
        for judge in judges:
            await (
                judge.identify({REFERENCE_SUPPORT})
                if isinstance(judge, Selective)
                else judge.identify()
            )
        await chat.served()
        is_free = settings.embedder and settings.embedder.provider == "local"
        opening = project_embedder(project, meter, of_traffic=False)
        if not (meter.dry_run and is_free) and (
            embedder := await stack.enter_async_context(opening)
        ):
            failure = await outcome(corpus.embed(embedder))
            if isinstance(failure, CallFailed) and not meter.dry_run:
                raise JudgeError(f"The corpus could not be embedded. {failure}")
        yield Checker(Asker(chat, PROMPTS, writer.context_tokens), judges, corpus)


def _writer(model: Model, options: Options) -> JudgeSettings:
    chosen: Options = {**options, "judges": [model]} if model else options
    for judge in open_project(chosen).settings.judges:
        if judge.provider not in ("builtin", "local", "python"):
            return judge
    raise InputError(
        "Questions are written by a language model. Name one, such as --model openai:gpt-5-mini, "
        "or add one under [[judges]] in doryang.toml."
    )


def _refuse_unfinished(rounds: Rounds, size: int, meter: Meter, project: Project) -> None:
    """A set cut short by an outage would stand in the way of the command that completes it."""
    failures = [each.detail for each in rounds.rejections if each.reason == "call_failed"]
    missing = size - len(rounds.accepted)
    if missing and failures and (meter.stopped or 2 * len(failures) >= len(rounds.rejections)):
        kept = " The same command goes on from the cached replies." * project.settings.cache
        raise JudgeError(
            f"Stopped at {len(rounds.accepted):,} of {size:,} cases, and wrote nothing. "
            f"{meter.stopped or failures[-1]}{kept}"
        )


def _notes(
    missing: int, path: Path | None, chunks_file: Path | None, project: Project
) -> list[str]:
    notes = []
    if missing:
        notes.append(
            f"{missing:,} short: each kind stops after {TRIES_A_CASE} tries a case, or when its "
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
        notes += how_to_run(path, project)
    return notes
