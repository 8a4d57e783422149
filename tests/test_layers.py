"""Imports point one way, as docs/architecture.md draws them."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest

import latentsvo

PACKAGE = Path(latentsvo.__file__).parent
LAYERS = [
    "_base",
    "files",
    "counts factorize",
    "corpus",
    "space",
    "compose",
    "methods",
    "profiles.senses",
    "model evaluation",
    "profiles",
    "tasks scoring plots",
    "cli",
    "__main__",
]
LEVELS = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
MODULES = {
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): file
    for file in PACKAGE.rglob("*.py")
}


def names_in(source):
    """The dotted names that code imports: inside functions too, and as the lazy attributes of `latentsvo`."""
    for node in ast.walk(source):
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{name.name}" for name in node.names]
        elif isinstance(node, ast.Import):
            names = [name.name for name in node.names]
        else:
            is_ours = isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "latentsvo"
            names = [ast.unparse(node)] if is_ours else []
        for name in names:
            lazy = latentsvo._HOMES.get(name.removeprefix("latentsvo.")) if name.startswith("latentsvo.") else None
            yield f"latentsvo.{lazy}" if lazy else name


def imports_of(module, for_types=True):
    """The project's modules that one imports, and any other names."""
    tree = ast.parse(MODULES[module].read_text(encoding="utf-8"))
    if not for_types:
        tree.body = [node for node in tree.body if not ast.unparse(node).startswith("if TYPE_CHECKING")]
    return {name if name in MODULES else name.rpartition(".")[0] or name for name in names_in(tree)}


def top(module):
    """The package of a module, or the package within that which is a layer of its own."""
    names = module.split(".")
    return inner if (inner := ".".join(names[1:3])) in LEVELS else names[1]


def test_lazy_imports_are_seen():
    code = "def f():\n    from latentsvo import Space\n    import latentsvo.plots\n    return latentsvo.train()"
    assert set(names_in(ast.parse(code))) == {"latentsvo.space.space", "latentsvo.plots", "latentsvo.model.training"}


@pytest.mark.parametrize("module", sorted(set(MODULES) - {"latentsvo"}))
def test_a_module_imports_only_from_its_own_package_and_lower_layers(module):
    used = {top(name) for name in imports_of(module) if name.startswith("latentsvo.")} - {top(module)}
    assert {name for name in used if LEVELS[name] >= LEVELS[top(module)]} == set()


def test_no_modules_import_each_other():
    graph = {module: imports_of(module, for_types=False) - {module} for module in MODULES if module != "latentsvo"}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) > len(graph)


def test_only_three_modules_import_by_a_string_and_each_within_its_own_package():
    users = {module for module, file in MODULES.items() if "import_module(f" in file.read_text(encoding="utf-8")}
    assert users == {"latentsvo", "latentsvo.cli.app", "latentsvo.methods.learned"}


def test_the_model_names_no_method():
    used = {name for module in MODULES if module.startswith("latentsvo.model") for name in imports_of(module)}
    names = "catalog", "protocol", "learned", "material", "settings", "lexicon"
    shared = {f"latentsvo.methods.{name}" for name in names}
    assert {name for name in used if name.startswith("latentsvo.methods.")} <= shared


def test_a_query_imports_numpy_alone(model_folder):
    code = "import sys, latentsvo; m = latentsvo.load(sys.argv[1])\n"
    code += "for name in m.default_methods: m.most_similar('user', 'run', 'job', method=name)\nprint(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, model_folder], capture_output=True, text=True, check=True)
    assert not {"scipy", "numba", "pandas", "pyarrow", "sklearn"} & set(done.stdout.split())


def test_every_package_is_installed():
    listed = (PACKAGE.parent / "setup.cfg").read_text().split()
    assert {module for module, file in MODULES.items() if file.name == "__init__.py"} <= set(listed)


def test_nothing_imports_pickle():
    assert not [name for module in MODULES for name in imports_of(module) if "pickle" in name]
