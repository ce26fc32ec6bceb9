"""The ids under which ratings and segments of history are stored, and the removal of those no longer in use."""

from prowess.ladder.store.head import Head
from prowess.ladder.store.schema import key_span
from prowess.ladder.store.sql import Sql

_ROWS_AT_ONCE = 2000


def new_id(sql: Sql, ladder: int) -> int:
    sql.run(sql.lock_database)
    id: int = (sql.run("SELECT max(id) FROM generations")[0][0] or 0) + 1
    sql.insert("generations", [(id, ladder)])
    return id


def unused_ids(sql: Sql, head: Head) -> list[int]:
    used = {head.generation, *[segment.id for segment in head.history]}
    return [id for (id,) in sql.run("SELECT id FROM generations WHERE ladder = ?", head.id) if id not in used]


def delete_some(sql: Sql, id: int) -> bool:
    """Deletes a few of the rows under an id, and says whether any may be left."""
    with sql.without_wiping():  # A history holds no names.
        if _delete_first(sql, "history", "owner", id, _ROWS_AT_ONCE):
            return True
    # Ratings are small, and each commit rewrites most of their indexes, so more of them go at once.
    if _delete_first(sql, "ratings", "id", id, 5 * _ROWS_AT_ONCE):
        return True
    sql.run("DELETE FROM checkpoints WHERE segment = ?", id)
    sql.run("DELETE FROM rank_blocks WHERE generation = ?", id)
    # The highest id stays, under no ladder, so that no id is ever given out twice.
    sql.run("UPDATE generations SET ladder = 0 WHERE id = ?", id)
    sql.run("DELETE FROM generations WHERE ladder = 0 AND id < ?", id)
    return False


def _delete_first(sql: Sql, table: str, key: str, id: int, count: int) -> bool:
    low, high = key_span(id)
    within = f"FROM {table} WHERE {key} BETWEEN ? AND ?"
    last = sql.run(f"SELECT {key} {within} ORDER BY {key} LIMIT 1 OFFSET ?", low, high, count)
    sql.run(f"DELETE {within}", low, last[0][0] if last else high)
    return bool(last)
