"""The record of what was done to a project, and of the files that each action read."""

from pathlib import Path

from corpusal.store.connection import Connection


def record_action(db: Connection, kind: str, summary: str) -> int:
    query = """
        INSERT INTO private.action (id, kind, summary)
        SELECT coalesce(max(id), 0) + 1, $kind, $summary FROM private.action
        RETURNING id
    """
    action = int(db.value(query, kind=kind, summary=summary))
    db.action = f"action {action} ({kind})"
    return action


def record_origin(
    db: Connection,
    action: int,
    role: str,
    name: str,
    *,
    set_name: str | None = None,
    paths: tuple[Path | None, Path | None] = (None, None),
    digests: tuple[str | None, str | None] = (None, None),
) -> int:
    """Record a file that `action` read. `paths` and `digests` are the source's and the target's."""
    query = """
        INSERT INTO private.origin
            (id, action_id, role, set_name, name, path, target_path, source_digest, target_digest)
        SELECT coalesce(max(id), 0) + 1, $action, $role, $set_name, $name,
            $paths[1], $paths[2], $digests[1], $digests[2]
        FROM private.origin
        RETURNING id
    """
    files = {"paths": [path and str(path.resolve()) for path in paths], "digests": list(digests)}
    return int(db.value(query, action=action, role=role, set_name=set_name, name=name, **files))
