"""Commands that write a project."""

from pathlib import Path
from typing import Annotated

import typer

import doryang
from doryang.console.options import Json
from doryang.console.output import print_message, print_result

commands = typer.Typer()


@commands.command()
def demo(
    folder: Annotated[Path, typer.Argument(help="Where to put the example.")] = Path(
        "doryang-demo"
    ),
    as_json: Json = False,
) -> None:
    """Score, gate and monitor an example application, without a key."""
    from doryang.demo.story import story

    done = doryang.run_demo(folder)
    steps = {"baseline": done.proof, "gate": done.gate, "drift": done.drift, "alerts": done.alerts}
    print_result(as_json, lambda: done.run.to_dict() | steps, lambda: story(done, folder))


@commands.command()
def init(
    folder: Annotated[Path, typer.Argument(help="The project's folder.")] = Path(),
    as_json: Json = False,
) -> None:
    """Write starter settings, cases and a GitHub workflow. Existing files are kept.

    If a provider's key is set, it shows how to use a language model as the judge.
    """
    paths = doryang.init_project(folder)
    written = [str(path) for path in paths]
    lines = [f"Wrote {path}" for path in written] or ["Nothing to write: the files exist."]
    lines.append("Next: connect your application in doryang.toml, add cases, and `doryang run`.")
    lines.append("For CI: commit what `doryang baseline` writes, and follow the workflow's notes.")
    if folder / "doryang.toml" in paths:
        lines += _judge_offer()
    print_message(as_json, {"written": written}, "\n".join(lines))


def _judge_offer() -> list[str]:
    """Only an offer: a model judge sends the user's text away, so the user must turn it on."""
    from doryang.providers import judges_with_keys  # slow to import

    if not (judges := judges_with_keys()):
        return []
    return [
        "",
        "A language model judges more accurately than the default judge, a small local model.",
        "It is not turned on: it sends questions, chunks and answers to its provider, at a cost.",
        "To use one, add a [[judges]] table to doryang.toml, with:",
        *(f'  model = "{model}"  # {variable} is set' for model, variable in judges.items()),
        "Avoid the family of your application's model. For answer_relevancy, set [embedder] too.",
        "`doryang run --dry-run` then estimates the cost, and sends the judge nothing.",
    ]


@commands.command()
def prompts(
    folder: Annotated[Path, typer.Argument(help="Where to put them.")] = Path("judge-prompts"),
    as_json: Json = False,
) -> None:
    """Copy out the model judge's prompts, to edit them.

    reference.txt judges the chunks with a reference, and chunks.txt without one. answer.txt judges
    the answer's claims, and short_answer.txt follows it for an answer of a few words. questions.txt
    is for relevancy and refusals. The others are correctness.txt, rubric.txt and pairwise.txt.

    Each is plain UTF-8 without placeholders, and is sent as the system message. Keep its
    description of the reply, since some servers never show the schema to the model.
    """
    written = [str(path) for path in doryang.copy_prompts(folder)]
    advice = (
        f'Keep those that you change, and set prompts = "{folder.as_posix()}" under [[judges]].'
    )
    print_message(as_json, {"written": written}, f"Wrote {len(written)} prompts. {advice}")
