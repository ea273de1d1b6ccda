"""Doryang evaluates RAG applications, and checks that its own scores can be trusted."""

import lazy_loader

__version__ = "0.1.0"

# Here and in each feature, `__init__.pyi` lists the exports. Each is loaded on first use, so that
# a command imports only what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
