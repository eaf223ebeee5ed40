from pathlib import Path

import pytest

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_tutorial_is_stored_clean_and_runs(path, tmp_path):
    import nbformat
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient

    from explorer.voila_app import OwnKernel

    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    kernel = AsyncKernelManager(kernel_spec_manager=OwnKernel())
    NotebookClient(notebook, km=kernel, timeout=600).execute(cwd=tmp_path, cleanup_kc=True)
    assert any(cell.get("outputs") for cell in notebook.cells)
