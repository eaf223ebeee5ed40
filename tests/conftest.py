import pytest
from hypothesis import settings

import explorer

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def make_corpus(tmp_path_factory):
    """Build a stored corpus from a list of texts, or from a dict of columns."""
    import polars as pl

    def make(documents, language="en"):
        columns = dict(documents) if isinstance(documents, dict) else {"text": list(documents)}
        columns.setdefault("id", [f"d{row}" for row in range(len(next(iter(columns.values()))))])
        folder = tmp_path_factory.mktemp("corpus")
        explorer.import_documents([pl.DataFrame(columns)], into=folder, language=language)
        return explorer.load(folder)

    return make


@pytest.fixture(scope="session")
def news(make_corpus):
    from tests.invented_news import invented_news

    return make_corpus(invented_news())
