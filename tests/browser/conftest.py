import os
import uuid

import pytest

from explorer.corpus.library import TITLE_FILE
from tests.browser.screen import CHROMIUM, Screen, chromium
from tests.serving import running


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Browser tests need Chromium on PATH.")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def library_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("library")


@pytest.fixture(scope="session")
def server_url(library_folder, make_corpus):
    """The address, with its token, of the one server that all browser tests share."""
    first = make_corpus(["The ferry left at noon.", "The ferry came back at night."])
    with running([first.index.stored.folder], env={"EXPLORER_LIBRARY": str(library_folder)}) as url:
        yield url


@pytest.fixture(scope="module")
def dashboard(browser, server_url, library_folder):
    """Open a corpus from `make_corpus` on a tab, as a new visitor. Each visit starts a kernel: share them."""
    screens = []

    def visit(corpus, tab="topics", *, state=None, size=(1366, 768)):
        folder = library_folder / uuid.uuid4().hex[:8]
        folder.mkdir()
        (folder / "corpus").symlink_to(corpus.index.stored.folder, target_is_directory=True)
        (folder / TITLE_FILE).write_text(f"Test {folder.name}", encoding="utf-8")
        screens.append(Screen(browser, size))
        return screens[-1].visit(server_url, {"corpus": f"yours:{folder.name}", "tab": tab, **(state or {})})

    yield visit
    for screen in screens:
        screen.close()
