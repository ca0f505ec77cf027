"""The record of what was done to a project, and of the files that each action read."""

from pathlib import Path

from corpusal.store.connection import Connection

_OF_ALL_LANGUAGES = ("exclude", "restore", "mask", "remove", "aim", "recover", "language")


def record_action(db: Connection, kind: str, summary: str) -> int:
    if db.tag and not db.is_joint and kind not in _OF_ALL_LANGUAGES:
        summary = f"{db.tag}: {summary}"
    query = """
        INSERT INTO private.action (id, kind, summary)
        SELECT coalesce(max(id), 0) + 1, $kind, $summary FROM private.action
        RETURNING id
    """
    action = int(db.value(query, kind=kind, summary=summary))
    db.session.action = f"action {action} ({kind})"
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
    is_shared: bool = False,
) -> int:
    """Record a file that `action` read. `paths` and `digests` are the source's and the target's.

    It is of the connection's language, unless it `is_shared`.
    """
    query = """
        INSERT INTO private.origin
            (id, action_id, role, set_name, name, path, target_path, source_digest, target_digest,
            language)
        SELECT coalesce(max(id), 0) + 1, $action, $role, $set_name, $name,
            $paths[1], $paths[2], $digests[1], $digests[2], $language
        FROM private.origin
        RETURNING id
    """
    files = {"paths": [path and str(path.resolve()) for path in paths], "digests": list(digests)}
    names = {"set_name": set_name, "name": name, "language": None if is_shared else db.tag}
    return int(db.value(query, action=action, role=role, **names, **files))
