from .api import (
    add_token as add_token,
    list_tokens as list_tokens,
    revoke_token as revoke_token,
    serve as serve,
)
