"""Runs as web pages and in notebooks."""

from base64 import b64encode
from functools import cache
from hashlib import sha256

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from doryang.reports import links, wording
from doryang.reports.html_cases import case_list
from doryang.reports.html_overview import metric_figures, segment_table
from doryang.runs.diagnosis.causes import CAUSES
from doryang.runs.results import Results

MOST_SEGMENT_ROWS = 40
_NOTEBOOK_SEGMENT_ROWS = 8


def run_page(run: Results) -> str:
    """One file that holds everything it shows and may load nothing else."""
    return render("run.html", **run_context(run))


def run_context(run: Results, texts_at: str | None = None) -> dict[str, object]:
    segments = segment_table(run, MOST_SEGMENT_ROWS)
    return {
        "run": run,
        "metrics": metric_figures(run),
        "segments": segments,
        "worst": run.worst_cases(3),
        "causes": CAUSES,
        "questions": _example_questions(run),
        "cases": case_list(run, segments.labels, texts_at),
    }


def _example_questions(run: Results) -> dict[str, str | None]:
    ids = {example.id for cost in run.diagnosis.causes for example in cost.examples}
    positions = [at for at, id in enumerate(run.ids) if id in ids]
    return {case.id: case.question for case in run.stored.cases(positions)}


def notebook_view(run: Results) -> str:
    """A fragment without scripts, whose styles reach nothing outside it."""
    return render(
        "notebook.html",
        run=run,
        metrics=metric_figures(run),
        segments=segment_table(run, _NOTEBOOK_SEGMENT_ROWS),
        worst=run.worst_cases(),
    )


def render(template: str, **context: object) -> str:
    """Fill a file of `templates/`. Every value is escaped."""
    return _environment().get_template(template).render(context)


def load_templates() -> None:
    """Compile every template now, so that no page waits for it."""
    environment = _environment()
    for name in environment.list_templates(["html"]):
        environment.get_template(name)


@cache
def _environment() -> Environment:
    loader = PackageLoader("doryang.reports")
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    def inline(paths: list[str]) -> Markup:
        return Markup("\n".join(loader.get_source(environment, path)[0] for path in paths))

    environment.globals.update(wording=wording, links=links, inline=inline)
    environment.filters.update(policy_hash=_policy_hash, script_data=_script_data)
    return environment


def _policy_hash(code: str) -> str:
    return f"sha256-{b64encode(sha256(code.encode()).digest()).decode()}"


def _script_data(value: object) -> Markup:
    """JSON for a script element, which only a `<` could end."""
    return Markup(msgspec.json.encode(value).replace(b"<", rb"\u003c").decode())
