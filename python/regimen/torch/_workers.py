"""Lets a loader's workers outlive the signals that are sent to a whole process group.

A job whose handler only sets a flag needs its workers until it has finished the step and saved.
Workers cannot just ignore SIGTERM, because that is also how their parent ends them when it exits.
So they block the signals, and one thread waits for a SIGTERM that comes from the parent.
"""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from multiprocessing import resource_tracker
from multiprocessing.context import BaseContext

_GROUP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGUSR1") if hasattr(signal, name)]

# macOS and Windows cannot tell who sent a signal. There SIGTERM must go on ending a worker.
_TELLS_SENDER = hasattr(signal, "sigtimedwait")

_SECONDS_BETWEEN_CHECKS = 1


def default_context() -> BaseContext:
    """Returns the program's way of starting processes, except that spawn stands in for a fork server.

    The server is shared by the whole program, so it is not ours to shield, and its death looks like the workers'.
    """
    method = multiprocessing.get_start_method(allow_none=True) or multiprocessing.get_all_start_methods()[0]
    return multiprocessing.get_context("spawn" if method == "forkserver" else method)


@contextlib.contextmanager
def starting_workers(context: BaseContext) -> Iterator[None]:
    """Blocks the signals in this thread, so that new workers, and all their threads, are born with them blocked."""
    if not _TELLS_SENDER or context.get_start_method() == "forkserver":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _GROUP_SIGNALS)
    try:
        if context.get_start_method() == "spawn":
            # Spawning would start this helper process by itself, and starting it unblocks signals.
            resource_tracker.ensure_running()
            signal.pthread_sigmask(signal.SIG_BLOCK, _GROUP_SIGNALS)
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class ShieldedInit:
    """A `worker_init_fn` that shields the worker from the signals, and then calls the user's own."""

    def __init__(self, users_init: Callable[[int], None] | None) -> None:
        self._users_init = users_init
        self._parent = os.getpid()

    def __call__(self, worker_id: int) -> None:
        if _TELLS_SENDER:
            signal.pthread_sigmask(signal.SIG_BLOCK, _GROUP_SIGNALS)
            threading.Thread(target=_end_with, args=(self._parent,), daemon=True).start()
        else:
            for number in set(_GROUP_SIGNALS) - {signal.SIGTERM}:
                signal.signal(number, signal.SIG_IGN)
        if self._users_init is not None:
            self._users_init(worker_id)


def _end_with(parent: int) -> None:
    """Ends this worker when its parent sends SIGTERM, or is gone."""
    if sys.platform == "darwin" or sys.platform == "win32":
        raise NotImplementedError("this system cannot tell who sent a signal")
    parent_process = multiprocessing.parent_process()
    started_by = os.getppid()
    # The first test is quick. The second also sees a parent that had died before this thread began.
    while os.getppid() == started_by and parent_process is not None and parent_process.is_alive():
        received = signal.sigtimedwait([signal.SIGTERM], _SECONDS_BETWEEN_CHECKS)
        if received is not None and received.si_pid == parent:
            break
    os._exit(0)
