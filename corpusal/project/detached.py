"""The process of a detached job: `python -m corpusal.project.detached PROJECT NUMBER`."""

import signal
import sys
from pathlib import Path

from corpusal.project import Project
from corpusal.project.jobs import job_board, method_of
from corpusal.runtime.jobs import running


def main(folder: Path, number: int) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's `&` may have turned it off
    job = None
    try:
        with running(job_board(folder).folder(number)) as job:
            method_of(Project(folder), job.action, job.target)(**job.arguments)
    except (Exception, KeyboardInterrupt):
        if job is None:
            raise
        sys.exit(1)  # the job's record and log have the reason


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
