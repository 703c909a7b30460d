"""Getting a kernel's machine code: from memory, from the disk, or from the assembler."""

import atexit
import ctypes
import hashlib
import os
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..support.atomic import replacing

ENTRY_POINT = "psigene_kernel"

_MOST_CACHED = 500
_DIGEST_SIZE = hashlib.sha256().digest_size


class Kernel:
    """One text, which a thread compiles or fetches, and loads."""

    def __init__(self, text: str) -> None:
        self.failure: str | None = None
        self.function: Any = None  # takes the address of a control block
        self._done = threading.Event()
        threading.Thread(target=self._obtain, args=[text], daemon=True).start()

    def wait(self, seconds: float | None) -> bool:
        """Whether it is ready, or has failed."""
        return self._done.wait(seconds)

    def _obtain(self, text: str) -> None:
        try:
            path = cache_folder() / f"{_key(text)}.o"
            if not (code := _read(path)):
                _write(path, code := _run_assembler(text))
            self._load(code)
        except Exception as error:  # noqa: BLE001 - Python can always take its place
            self.failure = str(error) or repr(error)
        finally:
            self._done.set()

    def _load(self, code: bytes) -> None:
        from llvmlite import binding as llvm

        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        self._engine = engine  # owns the code
        shape = ctypes.CFUNCTYPE(
            ctypes.c_int64, ctypes.c_void_p
        )  # lets other threads run
        self.function = shape(engine.get_function_address(ENTRY_POINT))


@cache
def kernel_for(text: str) -> Kernel:
    return Kernel(text)


if hasattr(os, "register_at_fork"):  # a child has no thread to finish what was begun
    os.register_at_fork(after_in_child=kernel_for.cache_clear)


def cache_folder() -> Path:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(chosen) / "psigene"
    from platformdirs import user_cache_path

    return user_cache_path("psigene", appauthor=False)


def target_machine() -> Any:
    from llvmlite import binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.initialize_native_asmparser()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    features = llvm.get_host_cpu_features().flatten()
    return target.create_target_machine(
        llvm.get_host_cpu_name(), features, opt=3, jit=True
    )


def _run_assembler(text: str) -> bytes:
    # Numba's own settings could switch compiling off, or change what it emits.
    settings = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")}
    settings["NUMBA_OPT"] = "0"  # the assembler optimises once, when all is linked
    home = str(Path(__file__).parents[2])
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.assembler"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=settings | {"PYTHONPATH": os.pathsep.join([*sys.path[1:], home])},
        start_new_session=True,  # Ctrl-C is for the simulation
    )
    atexit.register(process.kill)
    code, complaint = process.communicate(text.encode())
    atexit.unregister(process.kill)
    if process.returncode:
        raise RuntimeError(
            complaint.decode(errors="replace").strip() or "it was killed"
        )
    return code


def _key(text: str) -> str:
    return hashlib.sha256(_surroundings() + text.encode()).hexdigest()[:32]


@cache
def _surroundings() -> bytes:
    """All else that the machine code depends on."""
    from llvmlite import binding as llvm

    here, numba = Path(__file__).parent, find_spec("numba")
    files = [here / f"{name}.py" for name in ("abi", "prelude", "assembler", "machine")]
    files += (
        Path(numba.origin).parent.glob("_version.py") if numba and numba.origin else []
    )
    processor = llvm.get_host_cpu_name() + llvm.get_host_cpu_features().flatten()
    facts = f"{llvm.get_process_triple()}{processor}{llvm.llvm_version_info}"
    return b"".join([facts.encode(), *(path.read_bytes() for path in files)])


def _read(path: Path) -> bytes:
    with suppress(OSError):
        stored = path.read_bytes()
        digest, code = stored[:_DIGEST_SIZE], stored[_DIGEST_SIZE:]
        if hashlib.sha256(code).digest() == digest:
            return code
    return b""


def _write(path: Path, code: bytes) -> None:
    with suppress(OSError):  # without a cache it is only slower
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with replacing(path) as scratch:
            scratch.write_bytes(hashlib.sha256(code).digest() + code)
        for old in sorted(path.parent.glob("*.o"), key=os.path.getmtime)[
            :-_MOST_CACHED
        ]:
            old.unlink()
