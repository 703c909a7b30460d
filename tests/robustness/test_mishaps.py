"""Killed processes, full disks and read-only folders cost nothing that existed."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and rlimits")

EARLIER = "an earlier result\n"
FULL = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))"
KILLED_WHILE_WRITING = "os.replace = lambda *_: os.kill(os.getpid(), 9)"
RENAME_FAILS = "os.replace = lambda *_: os.rename('absent', 'other')"
# Root may write anywhere. It gives up that capability, and stays the files' owner.
UNPRIVILEGED = """
if os.geteuid() == 0:
    import ctypes
    libc = ctypes.CDLL(None)
    header, nothing = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    if libc.prctl(28, 4, 0, 0, 0) or libc.capset(header, nothing):
        sys.exit(77)
"""
SWEEP = "sweep plant.toml --vary upper.level=1,2 --workers 1"


def psigene(folder, command, mishap=""):
    code = f"import os, sys\nfrom psigene.cli import main\n{mishap}\nsys.exit(main())"
    return subprocess.run(
        [sys.executable, "-B", "-c", code, *command.split()],
        cwd=folder.root,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


def contents(folder):
    files = (path for path in folder.root.rglob("*") if path.is_file())
    return {p: p.read_bytes() for p in files if p.suffix not in (".pyc", ".journal")}


def scratch_files(folder):
    return [*folder.root.rglob(".*.tmp"), *folder.root.rglob(".*.lock")]


def drafts(folder):
    return sorted(folder.root.glob("*.partial*"))


def prepare(plant, command):
    """Give the command something to replace."""
    if command == "generate":
        plant.write("plant.bind", plant.read("plant.bind").replace("1 s", "2 s"))
    else:
        plant.write(command.split()[-1], EARLIER)
    return contents(plant)


def assert_refused(done, *words):
    assert done.returncode == 1, done.stderr
    assert "Traceback" not in done.stderr
    assert all(word in done.stderr for word in words), done.stderr


WRITERS = [
    "generate",
    "run plant.toml --out rows.csv",
    "run plant.toml --out rows.parquet",
    "run plant.toml --plot rows.svg",
    f"{SWEEP} --out rows.csv",
]


@pytest.mark.parametrize("command", WRITERS)
def test_a_full_disk(plant, command):
    before = prepare(plant, command)
    assert_refused(psigene(plant, command, FULL.format(20)), "cannot write", "large")
    assert contents(plant) == before


def test_a_disk_that_fills_half_way_keeps_both_results(plant):
    before = prepare(plant, command := "run plant.toml --until 1d --out rows.csv")
    done = psigene(plant, command, FULL.format(2_000_000))
    assert_refused(done, "cannot write", "large", "rows.partial.csv")
    assert before.items() < contents(plant).items()
    assert plant.read("rows.partial.csv").endswith("\n")


@pytest.mark.parametrize("command", WRITERS[1:])
def test_a_failed_rename_keeps_the_new_result(plant, command):
    before = prepare(plant, command)
    done = psigene(plant, command, RENAME_FAILS)
    [draft] = drafts(plant)
    assert_refused(done, "cannot write", draft.name)
    assert before.items() < contents(plant).items() and draft.stat().st_size > 40


def test_a_full_disk_leaves_only_whole_rows_of_a_new_file(plant):
    command = "run plant.toml --until 1d --out rows.csv"
    assert_refused(psigene(plant, command, FULL.format(2_000_000)), "rows.csv")
    part = plant.read("rows.csv")
    plant.psigene(*command.split())
    assert part.endswith("\n")
    assert plant.read("rows.csv").startswith(part)


@pytest.mark.parametrize("command", WRITERS)
def test_a_read_only_folder(plant, command):
    before, folders = prepare(plant, command), [plant.root, plant.root / "generated"]
    for each in folders:
        each.chmod(0o555)
    done = psigene(plant, command, UNPRIVILEGED)
    for each in folders:
        each.chmod(0o755)
    if done.returncode == 77:
        pytest.skip("root cannot give up its privileges here")
    assert_refused(done, "Permission denied" if command == "generate" else "read-only")
    assert contents(plant) == before


@pytest.mark.parametrize("command", [*WRITERS[:3], WRITERS[-1]])
def test_killed_while_writing(plant, command):
    before = prepare(plant, command)
    for _ in range(2):
        done = psigene(plant, command, KILLED_WHILE_WRITING)
        assert done.returncode == -signal.SIGKILL
        assert len(scratch_files(plant)) == 1
        assert before.items() <= contents(plant).items()
    assert plant.psigene(*command.split()).status == 0
    assert scratch_files(plant) == []
    assert contents(plant) != before


def test_a_run_killed_half_way_leaves_the_earlier_result(plant):
    fatal = "if self.level > 80: __import__('os').kill(__import__('os').getpid(), 9)"
    plant.write("tanks.py", f"{plant.read('tanks.py')}        {fatal}\n")
    command = "run plant.toml --until 2d --out rows.csv"
    prepare(plant, command)
    assert psigene(plant, command).returncode == -signal.SIGKILL
    assert [path.stat().st_size > 0 for path in drafts(plant)] == [True]
    assert plant.read("rows.csv") == EARLIER


def test_a_replaced_file_keeps_its_permissions(plant):
    (path := plant.write("rows.csv", EARLIER)).chmod(0o600)
    plant.psigene("run", "plant.toml", "--out", path)
    assert plant.read("rows.csv").startswith("time,")
    assert path.stat().st_mode & 0o777 == 0o600
