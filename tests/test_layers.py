import ast
import subprocess
import sys
from pathlib import Path

import explorer

LAYERS = ["readers", "text", "corpus", "methods", "export", "views"]
ROOT = Path(explorer.__file__).parent


def test_imports_run_one_way():
    upward = []
    for depth, layer in enumerate(LAYERS):
        above = tuple(f"explorer.{name}" for name in [*LAYERS[depth + 1 :], "cli", "server"])
        for path in (ROOT / layer).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                    names = [prefix + alias.name for alias in node.names]
                    upward += [
                        (str(path.relative_to(ROOT)), name) for name in names if name.startswith(above)
                    ]
    assert upward == []


def test_numba_is_set_up_before_any_background_job_can_start():
    check = "import explorer.views.job, numba.core.registry as r; print(*vars(r.cpu_target))"
    assert "_toplevel_target_context" in subprocess.check_output([sys.executable, "-c", check], text=True)
