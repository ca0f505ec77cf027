"""For a child process: log each step of its work on the project, and die at a chosen one."""

import os
import signal
import threading
import time
from contextlib import contextmanager

from corpusal.runtime import interrupts
from corpusal.store.connection import Connection
from corpusal.store.database import Database
from corpusal.store.second_copy import SecondCopy


def watch(log, fatal=None, delay=0):
    """Write each step's name and time to `log`, and send SIGKILL `delay` seconds after step
    `fatal`, or at the next step if that comes sooner.

    After a statement or a file of the second copy, the step is named for the phase: "outside" or
    "inside" a write transaction, "copying" the ledger, or "committed". "committing" comes just
    before the commit, and "stored" once its connection has closed.
    """
    steps, phase = [], ["outside"]
    real_result, real_writing = Connection._result, Database.writing
    file = log.open("w", buffering=1)

    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    def step(name=None):
        if fatal is not None and len(steps) > fatal:
            die()
        steps.append(name or phase[0])
        file.write(f"{steps[-1]} {time.monotonic()}\n")
        if len(steps) - 1 == fatal:
            threading.Timer(delay, die).start() if delay else die()

    def step_after(owner, method, name=None, next_phase=None):
        real = getattr(owner, method)

        def stepping(*arguments, **keywords):
            result = real(*arguments, **keywords)
            phase[0] = next_phase or phase[0]
            step(name)
            return result

        setattr(owner, method, stepping)

    @contextmanager
    def result(*arguments, **keywords):
        with real_result(*arguments, **keywords) as rows:
            yield rows
        step()

    @contextmanager
    def writing(database):
        with real_writing(database) as db:
            phase[0] = "inside"
            yield db
            phase[0] = "copying"
        phase[0] = "outside"
        step("stored")

    Connection._result, Database.writing = result, writing
    step_after(SecondCopy, "_write")
    step_after(SecondCopy, "prepare", "committing")
    step_after(interrupts, "note_commit", next_phase="committed")
    step_after(SecondCopy, "_sync_folder")
    step_after(SecondCopy, "_sweep")
