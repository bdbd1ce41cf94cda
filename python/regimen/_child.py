"""One `regimen serve` process, and calls to it. cli/internal/serve/doc.go describes the protocol."""

from __future__ import annotations

import itertools
import json
import os
import subprocess
from typing import Any

from ._errors import EngineError, exception_of

PROTOCOL = 2

# POSIX writes this many bytes to a pipe whole or not at all.
_ATOMIC_WRITE = 512
_SECONDS_TO_END = 5


class Child:
    """A running engine. The caller keeps threads apart.

    A signal handler can run between any two lines here. It may raise, as Ctrl-C does, or make a call of
    its own, to save a checkpoint. So a call never consumes output: it looks for the line with its own id.
    """

    def __init__(self, binary: str) -> None:
        self.binary = binary
        self._ids = itertools.count(1)
        self._chunks: list[bytes] = []
        self._depth = 0
        self._in_long_write = False
        self._process = _start(binary)
        assert self._process.stdin and self._process.stdout
        self._requests = self._process.stdin
        self._replies = self._process.stdout
        try:
            self._greet()
        except BaseException:
            self._process.kill()
            self.end()
            raise

    def _greet(self) -> None:
        try:
            self.version: str = self.call("hello", {"protocol": PROTOCOL})["version"]
        except (EngineError, KeyError) as error:
            raise EngineError(
                f"the binary {self.binary} is too old for this package, or otherwise does not match it: "
                f"`regimen serve` must speak protocol {PROTOCOL}. Build the binary from the same version "
                "as the package, or unset REGIMEN to use the package's own"
            ) from error

    def is_alive(self) -> bool:
        """Report whether the process still runs."""
        return self._process.poll() is None

    def call(self, method: str, params: dict[str, Any]) -> Any:
        """Return the result of a method, or raise its error."""
        if self._in_long_write:
            raise EngineError("a signal handler cannot call the engine just now; let the handler set a flag")
        depth = self._depth
        try:
            self._depth = depth + 1
            if depth == 0:
                self._chunks.clear()
            reply = self._receive(self._send(method, params))
            if depth > 0:
                # The interrupted call may go back to waiting for output that this call has read. Wake it.
                self._send("hello", {"protocol": PROTOCOL})
        finally:
            self._depth = depth
        if "error" in reply:
            raise exception_of(reply["error"])
        return reply["result"]

    def _send(self, method: str, params: dict[str, Any]) -> int:
        number = next(self._ids)
        request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        # The first line break ends any request that an exception cut short.
        unsent = memoryview(f"\n{_encode(request)}\n".encode())
        try:
            self._in_long_write = len(unsent) > _ATOMIC_WRITE
            while unsent:
                unsent = unsent[os.write(self._requests.fileno(), unsent) :]
        except OSError as error:
            # A signal handler may raise an OSError of its own, such as TimeoutError, which has no number.
            if error.errno is None:
                raise
            raise self._death() from None
        finally:
            self._in_long_write = False
        return number

    def _receive(self, number: int) -> Any:
        marker = b'\n{"jsonrpc":"2.0","id":%d,' % number
        output = bytearray(b"\n")
        taken = 0
        while True:
            if taken == len(self._chunks):
                # Reading and storing are one step of the interpreter, so that no handler comes between.
                self._chunks.extend(map(os.read, [self._replies.fileno()], [1 << 16]))
            chunk = self._chunks[taken]
            taken += 1
            if not chunk:
                raise self._death()
            output += chunk
            if b"\n" in chunk and (start := output.find(marker)) >= 0:
                end = output.find(b"\n", start + 1)
                if end >= 0:
                    return json.loads(output[start:end])

    def _death(self) -> EngineError:
        status = self._wait()
        how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        return EngineError(
            f"the engine's process ({self.binary} serve) {how}; "
            "load the config again, and restore its last saved state"
        )

    def _wait(self) -> int:
        try:
            return self._process.wait(_SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            self._process.kill()
            return self._process.wait()

    def end(self) -> None:
        """End the process, which first closes what is still open, and wait for it."""
        self._requests.close()
        self._replies.close()
        self._wait()

    def disown(self) -> None:
        """In a forked process, let go of the parent's engine without disturbing it."""
        self._requests.close()
        self._replies.close()
        self._process.returncode = 0  # Otherwise Popen warns of a process that nobody waited for.


_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


def _start(binary: str) -> subprocess.Popen[bytes]:
    # The engine ignores a job's signals. A group of its own also spares it those that come as it starts.
    # Windows ignores start_new_session, and only Windows has the flag.
    try:
        return subprocess.Popen(
            [binary, "serve"],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    except OSError as error:
        raise EngineError(f"cannot start the binary {binary}: {error.strerror}") from error
