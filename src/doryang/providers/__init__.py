"""Language models and embedders behind an API: calling, retrying, caching and paying."""

from doryang.providers.chat import open_chat_model
from doryang.providers.embedding import open_embedder
from doryang.providers.meter import Meter

__all__ = ["Meter", "open_chat_model", "open_embedder"]
