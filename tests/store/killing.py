"""For a child process: log each step of its work on the database, and die at a chosen one."""

import os
import signal
import threading
from contextlib import contextmanager

from corpusal.store.connection import Connection
from corpusal.store.database import Database


def watch(log, fatal=None, delay=0):
    """Write each step's name to `log`, and send SIGKILL `delay` seconds after step `fatal`.

    The steps are "outside" or "inside" after a statement, by whether a write transaction is open;
    "committing" just before its commit; and "stored" once its connection has closed.
    """
    steps, place = [], ["outside"]
    real_result, real_writing = Connection._result, Database.writing
    killer = threading.Timer(delay, os.kill, (os.getpid(), signal.SIGKILL))

    def step(name):
        if killer.is_alive():  # a delayed kill must not be outrun by the action
            killer.join()
        steps.append(name)
        log.write_text(" ".join(steps))
        if len(steps) - 1 == fatal:
            killer.start()
            if not delay:
                killer.join()

    @contextmanager
    def result(*arguments, **keywords):
        with real_result(*arguments, **keywords) as rows:
            yield rows
        step(place[0])

    @contextmanager
    def writing(database):
        with real_writing(database) as db:
            place[0] = "inside"
            yield db
            step("committing")
        place[0] = "outside"
        step("stored")

    Connection._result, Database.writing = result, writing
