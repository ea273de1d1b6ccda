"""Fills the HTML templates."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from doryang.render import links, wording
from doryang.render.view import View, pieces


def render(template: str, **context: object) -> str:
    """Fill a file of any feature's `templates/` folder. Every value is escaped."""
    return _environment().get_template(template).render(context)


def show(view: View) -> Markup:
    """A view as HTML. Templates call it too."""
    return Markup(vars(_environment().get_template("view.html").module)["block"](view))


def load_templates() -> None:
    """Compile every template now, so that no page waits for it."""
    environment = _environment()
    for name in environment.list_templates(["html"]):
        environment.get_template(name)


@cache
def _environment() -> Environment:
    loader = FileSystemLoader(sorted(Path(__file__).parents[1].glob("*/templates")))
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    def inline(paths: list[str]) -> Markup:
        return Markup("\n".join(loader.get_source(environment, path)[0] for path in paths))

    environment.globals.update(wording=wording, links=links, inline=inline, show=show)
    environment.globals.update(pieces=pieces, kind=lambda view: type(view).__name__)
    environment.filters.update(policy_hash=_policy_hash, script_data=_script_data)
    return environment


def _policy_hash(code: str) -> str:
    return f"sha256-{b64encode(sha256(code.encode()).digest()).decode()}"


def _script_data(value: object) -> Markup:
    """JSON for a script element, which only a `<` could end."""
    return Markup(msgspec.json.encode(value).replace(b"<", rb"\u003c").decode())
