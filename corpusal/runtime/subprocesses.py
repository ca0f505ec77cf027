"""Starting another Python that imports what this one would."""

import sys


def python_command(code: str) -> list[str]:
    """Runs `code` on this process's import path, which need not hold the current folder."""
    return [
        sys.executable,
        "-c",
        f"import sys; sys.path[:] = sys.argv[1:]\n{code}",
        *map(str, sys.path),
    ]
