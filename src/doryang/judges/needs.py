"""What the judges and the embedder need besides Doryang: extras to install, and models to fetch."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from doryang.judges.local import download
from doryang.judges.local.embedder import DEFAULT_EMBEDDER
from doryang.judges.local.weights import Weights
from doryang.providers import PROVIDERS_WITH_EXTRAS
from doryang.records.settings import Settings


def extras_for(settings: Settings) -> set[str]:
    models = filter(None, (*settings.judges, settings.embedder))
    extras = {model.provider for model in models} & set(PROVIDERS_WITH_EXTRAS)
    return extras | {"local"} if _named_models(settings) else extras


def downloads_for(settings: Settings, root: Path) -> dict[str, Callable[[], object]]:
    """The models that come from the hub, each with the call that puts it in the hub's cache."""
    downloads: dict[str, Callable[[], object]] = {
        name: partial(_download, name, root)
        for name in _named_models(settings)
        if not (root / Path(name).expanduser()).is_dir()
    }
    trained = any(judge.model == "local" for judge in settings.judges)
    if trained and not os.environ.get(download.FOLDER_VARIABLE):
        downloads[f"{download.MODEL}@{download.REVISION}"] = download.model_folder
    return downloads


def _named_models(settings: Settings) -> list[str]:
    """Those that run through PyTorch. A `local:NAME` judge brings an embedder if none is set."""
    local = (
        judge.model.partition(":")[2] for judge in settings.judges if judge.provider == "local"
    )
    names, embedder = list(filter(None, local)), settings.embedder
    if embedder and embedder.provider == "local":
        return [*names, embedder.model.partition(":")[2] or DEFAULT_EMBEDDER]
    return [*names, DEFAULT_EMBEDDER] if names and not embedder else names


def _download(name: str, root: Path) -> None:
    with Weights(name, root).loading():
        pass
