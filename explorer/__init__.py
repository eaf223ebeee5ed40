"""See what your documents are about.

>>> corpus = explorer.load("demo:news")
>>> explorer.topics(corpus.where(since="2017-03-01"), top=10).table
"""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so that `import explorer` and `explorer --help` are immediate.
_HOMES = {
    "load": "corpus.loading",
    "import_documents": "corpus.loading",
    "Corpus": "corpus.corpus",
    "WordList": "corpus.wordlist",
    "InputError": "errors",
    "topics": "methods.topics",
    "neighbours": "methods.topics",
    "evolution": "methods.evolution",
    "compare": "methods.evolution",
    "communities": "methods.communities",
    "keywords": "methods.keywords",
    "categories": "methods.categories",
    "trends": "methods.trends",
    "classic": "methods.classic",
    "show": "views",
    "save": "views.files",
    "report": "views.report",
    "replay": "views.settings",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'explorer' has no attribute {name!r}")
    return getattr(import_module(f"explorer.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
