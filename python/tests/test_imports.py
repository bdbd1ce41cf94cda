"""The modules of the package import each other in one direction only."""

import ast
import graphlib
import importlib.util
from pathlib import Path

import regimen

ROOT = Path(regimen.__file__).parent


def test_no_modules_import_each_other():
    """Imports inside functions and under TYPE_CHECKING count too."""
    files = {
        ".".join(file.relative_to(ROOT.parent).with_suffix("").parts): file for file in ROOT.rglob("*.py")
    }
    imports = {module: set() for module in files}
    for module, file in files.items():
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                base = importlib.util.resolve_name(
                    "." * node.level + (node.module or ""), module.rpartition(".")[0]
                )
                for name in node.names:
                    candidates = [f"{base}.{name.name}", base, f"{base}.__init__"]
                    imports[module].update([each for each in candidates if each in files][:1])
    assert "regimen._session" in imports["regimen._config"]
    graphlib.TopologicalSorter(imports).prepare()  # It names a cycle in its error.
