import ast
import graphlib
import re
import sys

import pytest
from helpers import ROOT, run_command

PACKAGE = ROOT / "workflow" / "wordbreadth"
LAYERS = ["config", "corpus", "sampling", "embedding", "analysis", "evaluation", "report", "pipeline", "api", "cli"]


def list_imported_packages(path):
    """Return the top-level names in wordbreadth that a file imports, inside its functions too."""
    names = set()
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "wordbreadth":
            names.update(node.module.split(".")[1:2] or [alias.name for alias in node.names])
    return names


def test_no_package_imports_another_that_imports_it():
    imports = {}
    for path in PACKAGE.rglob("*.py"):
        package = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        imports.setdefault(package, set()).update(list_imported_packages(path) - {package})
    order = list(graphlib.TopologicalSorter(imports).static_order())  # raises on a cycle
    assert [name for name in order if name in LAYERS] == LAYERS
    assert imports["stats"] <= {"errors", "hardware", "config"}


def test_the_architecture_page_lists_every_package():
    listed = set(re.findall(r"^\| `(\w+)/`", (ROOT / "docs/architecture.md").read_text("utf-8"), re.MULTILINE))
    assert listed == {path.parent.name for path in PACKAGE.glob("*/__init__.py")}


@pytest.mark.parametrize("module", ["cli.main", "cli.run", "cli.compare"])
def test_parsing_a_command_imports_no_heavy_library(module):
    code = f"import sys, wordbreadth.{module}; print(*sys.modules)"
    assert not {"pandas", "pyarrow", "scipy", "torch"} & set(run_command(sys.executable, "-c", code).stdout.split())
