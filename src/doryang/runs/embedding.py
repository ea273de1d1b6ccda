"""The project's embedder, for work that needs no judge."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from doryang.project import Project
from doryang.records.settings import ModelSettings

if TYPE_CHECKING:
    from doryang.providers import Embedder, Meter


def local_embedder(settings: ModelSettings, root: Path) -> "Embedder | None":
    """`None` where the settings name a provider's model."""
    kind, _, model = settings.model.partition(":")
    if kind != "local":
        return None
    from doryang.judges import LocalEmbedder

    return LocalEmbedder(model or None, root)


@asynccontextmanager
async def project_embedder(
    project: Project, meter: "Meter | None" = None, *, of_traffic: bool = True
) -> AsyncIterator["Embedder | None"]:
    """`None` where the settings name none. It keeps to their budget and uses their cache.

    The vectors of traffic leave the cache whenever a sample is deleted, as they may be of it.
    """
    if (settings := project.settings.embedder) is None:
        yield None
        return
    embedder = local_embedder(settings, project.root)
    if embedder is None:
        from doryang.providers import Meter, open_embedder
        from doryang.store import StoredCache

        cache = None
        if project.settings.cache:
            cache = StoredCache(project.database, any_source=of_traffic)
        embedder = open_embedder(settings, meter or Meter(project.settings.budget), cache)
    try:
        yield embedder
    finally:
        await embedder.close()
