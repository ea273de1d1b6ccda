"""How results are shown.

A feature's `views.py` builds a view (`view.py`), which `terminal.py`, `markdown.py` or `html.py`
draws. `html.py` also fills every feature's templates. `wording.py` has the shared phrases, and
`links.py` the addresses of the server's pages.
"""
