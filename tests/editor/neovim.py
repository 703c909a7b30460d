"""Headless Neovim with the server attached, worked as a user would."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urlparse

import pytest

CURSOR = "‸"


@contextmanager
def neovim(scratch, *options, encoding="utf-16", watches_files=False):
    if not shutil.which("nvim"):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("nvim is not installed")
    homes = {f"XDG_{each}_HOME": str(scratch) for each in ("STATE", "CACHE", "DATA")}
    script = Path(__file__).with_name("client.lua")
    with subprocess.Popen(
        ["nvim", "--clean", "--headless", "-n", "-l", script],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | homes,
        encoding="utf-8",
    ) as process:
        editor = Editor(process)
        command = [sys.executable, "-m", "psigene", "lsp", *options]
        editor.call("start", command, encoding, watches_files)
        yield editor


class Editor:
    def __init__(self, process):
        self.process, self.buffers = process, []

    def call(self, *call):
        print(json.dumps(call, default=str), file=self.process.stdin, flush=True)
        succeeded, result = json.loads(self.process.stdout.readline())
        assert succeeded, result
        return result

    def open(self, path):
        self.call("open", path)
        self.buffers.append(Buffer(self, path))
        return self.buffers[-1]

    def close_all(self):
        while self.buffers:
            self.buffers[-1].close()


class Buffer:
    def __init__(self, editor, path):
        self.editor, self.path = editor, path

    def call(self, name, *arguments):
        return self.editor.call(name, self.path, *arguments)

    def close(self):
        self.call("close")
        self.editor.buffers.remove(self)

    @property
    def text(self):
        return "\n".join(self.call("lines")) + "\n"

    def type(self, text):
        """Replace the text, and leave the cursor at the mark if there is one."""
        lines = textwrap.dedent(text).strip("\n").split("\n")
        for number, line in enumerate(lines):
            if CURSOR in line:
                self.cursor = number, len(line.partition(CURSOR)[0].encode())
        self.call("type", [line.replace(CURSOR, "") for line in lines])
        return self

    def diagnostics(self, until=lambda shown: True):
        """Those of the present text, as soon as they are as `until` wants them."""
        seen = 0
        while True:
            seen, raw = self.call("diagnostics", seen)
            if until(shown := [SimpleNamespace(**each) for each in raw]):
                return shown

    def completions(self):
        """By label. As an editor does, it asks again while the list is incomplete."""
        while (answer := self._ask("completion")) and answer["isIncomplete"]:
            pass
        return {item["label"]: item for item in answer["items"]}

    def accept(self, label):
        self.call("apply", [self.completions()[label]["textEdit"]])

    def hover(self):
        self.completions()
        return (answer := self._ask("hover")) and answer["contents"]["value"]

    def definition(self):
        self.completions()
        return line_at(self._ask("definition"))

    def _ask(self, what):
        return self.call("at", f"textDocument/{what}", *self.cursor)


def line_at(location):
    """The name of a saved file, and its line at a location."""
    path = Path(unquote(urlparse(location["uri"]).path))
    lines = path.read_text("utf-8").split("\n")
    return path.name, lines[location["range"]["start"]["line"]].strip()
