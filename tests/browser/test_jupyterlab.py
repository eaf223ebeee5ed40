import os
import re
import secrets
import subprocess
import sys
from urllib.parse import urlsplit

import nbformat
import pytest

from tests.browser.screen import Screen
from tests.news import news


@pytest.fixture
def lab(tmp_path):
    """The address and token of a JupyterLab on a free port, with settings of its own."""
    token = secrets.token_hex()
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR")
    env = os.environ | {name: str(tmp_path / name) for name in folders} | {"JUPYTER_TOKEN": token}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    options += ["--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=env, stderr=subprocess.PIPE, text=True) as server:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:[1-9]\d*/", line) for line in server.stderr)
            yield next(filter(None, addresses))[0], token
        finally:
            server.terminate()
            server.communicate()


def test_results_are_live_in_a_notebook(browser, lab, make_corpus, tmp_path):
    folder = str(make_corpus(news()).index.stored.folder)
    sources = [
        f"import explorer\ncorpus = explorer.load({folder!r})\nexplorer.topics(corpus)",
        "explorer.evolution(corpus)",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "views.ipynb")
    screen = Screen(browser, (1366, 1900))
    # JupyterLab keeps anywidget's limit of two seconds for loading a part, which would make this a timed test.
    screen.page.add_init_script("AbortSignal.timeout = () => new AbortController().signal")
    screen.page.goto(f"{lab[0]}lab/tree/views.ipynb?token={lab[1]}")
    screen.page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
    )
    screen.page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    screen.find(".ex-evolution").wait_for()
    screen.settle().click_node("Peter Walsh")
    screen.find(".ex-documents h2").get_by_text("Peter Walsh", exact=True).wait_for()
    screen.click_point(0, 1)
    screen.find(".ex-documents h2").get_by_text("2024-02").wait_for()
    screen.slide("Number of topics", -8)
    screen.expect_nodes(6)
    assert "topics" not in urlsplit(screen.page.url).query
    screen.close()
