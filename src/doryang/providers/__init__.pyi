from .apis import PROVIDERS_WITH_EXTRAS as PROVIDERS_WITH_EXTRAS
from .calls import (
    BadReply as BadReply,
    Cache as Cache,
    CallFailed as CallFailed,
    ChatModel as ChatModel,
    ChatRequest as ChatRequest,
    Embedder as Embedder,
    Tokens as Tokens,
    TooLong as TooLong,
)
from .chat import open_chat_model as open_chat_model
from .embedding import open_embedder as open_embedder
from .endpoints import (
    PROVIDERS as PROVIDERS,
    find_endpoint as find_endpoint,
    judges_with_keys as judges_with_keys,
)
from .meter import DRY_RUN as DRY_RUN, Account as Account, Meter as Meter
