"""What the fork server of `support.commands` loads once, so that no command waits for it.

Nothing here may read a project or a setting, which each fork would inherit. Nothing may compute
with polars, whose threads do not survive a fork.
"""

import gc
import io
from importlib import import_module
from pathlib import Path

import doryang
from doryang.files.streams import encoding_of
from doryang.render.html import load_templates

_SOURCE = Path(doryang.__file__).parent
_LIBRARIES = (
    "alembic.command",
    "openai.resources.chat",
    "pytest",
    "scipy.optimize",
    "scipy.sparse.csgraph",
    "sqlalchemy.dialects.sqlite",
)
_OWN = (
    "cli.app",
    "render.terminal",
    "server.app",
    "server.background",
    "store.backends.postgresql",
    *(
        f"{file.parent.name}.{file.stem}"
        for name in ("api", "routes", "views")
        for file in sorted(_SOURCE.glob(f"*/{name}.py"))
    ),
)

for module in (*_LIBRARIES, *(f"doryang.{name}" for name in _OWN)):
    import_module(module)
load_templates()
for text in ("plain", "café"):
    encoding_of(io.BytesIO(text.encode()))
# The collector would otherwise touch, and so copy, all of this memory in each fork.
gc.freeze()
