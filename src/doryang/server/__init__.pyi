from .api import (
    MovedStore as MovedStore,
    add_token as add_token,
    adopt_key as adopt_key,
    list_tokens as list_tokens,
    move_store as move_store,
    revoke_token as revoke_token,
    serve as serve,
)
