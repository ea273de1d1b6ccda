"""What the routes of every feature share.

- `roles.py`: roles and tokens. It needs no web framework, so `doryang tokens` can use it.
- `access.py`: how a route says who may call it, and the browser's cookies.
- `pages.py`: the project that a route works on, its query parameters, and its page or JSON.
- `bodies.py`: large request bodies, read within limits.
"""
