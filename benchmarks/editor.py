"""A minimal editor, which times `psigene lsp` from a keystroke to its answer."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


class Editor:
    """Has one file open. Times are by the clock, since two processes share the work."""

    def __init__(self, path: Path) -> None:
        command = [sys.executable, "-m", "psigene", "lsp"]
        self._server = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._document = {"uri": path.as_uri(), "version": 0}
        self._ask("initialize", {"capabilities": {}})
        self._send("initialized", {})
        opened = self._document | {"languageId": "pedit", "text": path.read_text()}
        self._send("textDocument/didOpen", {"textDocument": opened})
        self._diagnostics()

    def close(self) -> None:
        self._ask("shutdown", None)
        self._send("exit", None)
        self._server.communicate()

    def type(self, text: str) -> None:
        self._document["version"] += 1
        change = {"textDocument": self._document, "contentChanges": [{"text": text}]}
        self._send("textDocument/didChange", change)

    def time_diagnostics(self, text: str, expected: int) -> float:
        start = time.perf_counter()
        self.type(text)
        if len(found := self._diagnostics()) != expected:
            raise AssertionError(f"expected {expected} diagnostics, not {found}")
        return time.perf_counter() - start

    def time_completion(self, before: str, after: str, expected: str) -> float:
        """The request follows the edit at once, and so competes with its check."""
        *above, line = before.split("\n")
        position = {"line": len(above), "character": len(line)}
        start = time.perf_counter()
        self.type(before + after)
        answer = self._ask(
            "textDocument/completion",
            {"textDocument": self._document, "position": position},
        )
        seconds = time.perf_counter() - start
        if expected not in [item["label"] for item in answer["items"]]:
            raise AssertionError(f"`{expected}` is not offered after `{line}`")
        return seconds

    def _diagnostics(self) -> list[Any]:
        version = self._document["version"]
        message = self._await(lambda m: m.get("params", {}).get("version") == version)
        return message["params"]["diagnostics"]

    def _ask(self, method: str, params: Any) -> Any:
        self._send(method, params, id=1)
        return self._await(lambda message: "id" in message)["result"]

    def _send(self, method: str, params: Any, **id: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **id})
        self._server.stdin.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        self._server.stdin.flush()

    def _await(self, is_wanted: Callable[[Any], bool]) -> Any:
        pipe = self._server.stdout
        while True:
            length = int(pipe.readline().partition(b":")[2])
            while pipe.readline().strip():
                pass
            if is_wanted(message := json.loads(pipe.read(length))):
                return message
