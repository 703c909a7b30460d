"""What differs between the systems when processes are started and piped together."""

import errno
import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any


def shielded() -> dict[str, Any]:
    """The options of `Popen` that keep the terminal's Ctrl-C from reaching a child."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def kill_group(leader: int) -> None:
    """End a `shielded` child at once. Except on Windows, its own children end too."""
    with suppress(OSError):  # It has ended already.
        if sys.platform == "win32":
            os.kill(leader, signal.SIGTERM)
        else:
            os.killpg(leader, signal.SIGKILL)


def is_closed_pipe(error: OSError) -> bool:
    """Whether a write has failed because its reader has gone."""
    # Windows also reports a bad file name as EINVAL, but then it gives the name.
    is_invalid = error.errno == errno.EINVAL and error.filename is None
    is_windows = sys.platform == "win32"
    return isinstance(error, BrokenPipeError) or (is_windows and is_invalid)
