"""Which aim a project has, without reading its text."""

from dataclasses import dataclass

from corpusal.store.connection import Connection


@dataclass(frozen=True)
class AimInfo:
    kind: str  # files (a sample), origins (the pool's files), where, topics, labeled, dev or pool
    description: str
    is_stored: bool = False  # by `corpusal aim`


def describe_aim(db: Connection) -> AimInfo:
    query = """
        SELECT kind, description, true AS is_stored
        FROM private.aim WHERE id = (SELECT aim_id FROM private.project)
    """
    if stored := db.records(AimInfo, query):
        return stored[0]
    query = """
        SELECT set_name FROM private.aiming_dev_line
        WHERE sentence_id NOT IN (SELECT sentence_id FROM private.held_sentence WHERE kind = 'test')
        GROUP BY ALL ORDER BY min(origin_id)
    """
    if names := [name for (name,) in db.rows(query)]:
        which = "" if names == ["dev"] else f"{'s' * (len(names) > 1)} {', '.join(names)}"
        return AimInfo("dev", f"text like the dev set{which}")
    return AimInfo("pool", "the pool as it is")
