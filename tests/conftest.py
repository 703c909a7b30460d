import gc
import signal
import subprocess
import sys
import textwrap
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import NamedTuple

import pytest
from psigene import Simulation
from psigene.cli import main
from psigene.testing import generate_and_import

CHECKOUT = Path(__file__).parents[1]

# A shell's background job ignores Ctrl-C, and the tests of it would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """The garbage collector would spend a tenth of the time on scanning what stays."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def _mypy_remembers(tmp_path_factory):
    """Without a shared cache, each run of mypy spends seconds on the libraries."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MYPY_CACHE_DIR", str(tmp_path_factory.mktemp("mypy")))
        yield


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class Folder:
    """A user's project, and the ways in which a user works in it."""

    def __init__(self, root):
        self.root = root

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), "utf-8")
        return path

    def read(self, name):
        return (self.root / name).read_text("utf-8")

    def psigene(self, *arguments):
        """Run the command here, in this process."""
        out, err = StringIO(), StringIO()
        with chdir(self.root), redirect_stdout(out), redirect_stderr(err):
            status = main([str(each) for each in arguments])
        return Outcome(status, out.getvalue(), err.getvalue())

    def load(self, classes, bindings):
        """Write model.py and app.bind, and return the generated module."""
        return generate_and_import(self._write_model(classes, bindings))

    def refusal(self, classes, bindings):
        """Write model.py and app.bind, and return why they are refused."""
        outcome = self.psigene("generate", self._write_model(classes, bindings).name)
        assert outcome.status == 1, outcome
        return outcome.err

    def tool(self, command, *paths):
        """Run a module such as mypy here, in a process of its own."""
        done = subprocess.run(
            [sys.executable, "-m", *command.split(), *paths],
            cwd=self.root,
            capture_output=True,
            text=True,
            check=False,
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    def lint(self, *commands):
        """Check the generated code with these commands, or with ruff and mypy."""
        for command in commands or ("ruff check", "mypy --strict"):
            # Only the whole path keeps mypy's cache from confusing two projects.
            outcome = self.tool(command, self.root / "generated")
            assert outcome.status == 0, outcome.out + outcome.err

    def _write_model(self, classes, bindings):
        self.write("model.py", classes)
        return self.write("app.bind", "Classes model\n" + textwrap.dedent(bindings))


@pytest.fixture
def folder(tmp_path):
    """An empty project. What is imported from it is forgotten afterwards."""
    yield from _project(tmp_path)


@pytest.fixture(scope="module")
def module_folder(tmp_path_factory):
    """The same for all tests of a file, whose model is slow to generate."""
    yield from _project(tmp_path_factory.mktemp("project"))


def _project(tmp_path):
    modules, search_path = dict(sys.modules), list(sys.path)
    yield Folder(tmp_path)
    for name, module in list(sys.modules.items()):
        if modules.get(name) is module:
            continue
        if str(tmp_path) in str(getattr(module, "__dict__", {}).get("__spec__")):
            del sys.modules[name]
    sys.modules.update(modules)
    sys.path[:] = search_path
    # Each generation would otherwise go through the finders of all earlier projects.
    for path in [p for p in sys.path_importer_cache if p.startswith(str(tmp_path))]:
        del sys.path_importer_cache[path]


@pytest.fixture
def shared():
    """Other people's reference data, which is kept beside the checkout."""
    path = CHECKOUT.parent / "shared"
    if not path.is_dir():
        pytest.skip("the reference data is not in ../shared")
    return path


@pytest.fixture(params=["python", "compiled"])
def make_sim(request):
    """Makes simulations on each back end in turn."""
    return lambda **kwargs: Simulation(backend=request.param, **kwargs)


@pytest.fixture(autouse=True)
def _kernels_compile(caplog):
    """Falling back to Python would let a test of the compiled back end pass unseen."""
    yield
    messages = [
        r.getMessage() for when in ("setup", "call") for r in caplog.get_records(when)
    ]
    assert [
        each for each in messages if each.startswith("the compiled back end failed")
    ] == []


@pytest.fixture
def sim(make_sim):
    return make_sim()
