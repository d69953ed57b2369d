"""`pooler-metrics`: serves what PgBouncer's console shows, under the names that the operator gives it."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from numbers import Number
from typing import Any

import psycopg2
from psycopg2.extras import RealDictCursor

from . import metrics_server, process

log = logging.getLogger(__name__)

PORT = 9127
CONSOLE = "host=/tmp port=6432 dbname=pgbouncer user=postgres connect_timeout=5"
LABELS = ("database", "user")
RENAMED = {"sv_being_canceled": "sv_wait_cancels"}
POOL_MODES = {"session": 1, "transaction": 2, "statement": 3}

Row = dict[str, Any]
Sample = tuple[str, str, object]  # name, labels and value


def main() -> None:
    process.exit_on_sigterm()
    metrics_server.serve(PORT, page)


def page() -> bytes:
    try:
        with closing(psycopg2.connect(CONSOLE)) as console:
            console.autocommit = True
            cursor = console.cursor(cursor_factory=RealDictCursor)
            found: list[Sample] = []
            for table in ("lists", "pools", "stats"):
                cursor.execute(f"SHOW {table}")
                found += (sample for row in cursor.fetchall() for sample in samples(table, row))
    except psycopg2.Error as error:
        log.warning("cannot ask PgBouncer: %s", str(error).strip())
        found = []
    return exposition([("up", "", int(bool(found))), ("last_collection_error", "", int(not found)), *found])


def samples(table: str, row: Row) -> Iterator[Sample]:
    if table == "lists":
        yield f"lists_{row['list']}", "", row["items"]
        return
    labels = "{" + ",".join(f'{name}="{_escaped(row[name])}"' for name in LABELS if name in row) + "}"
    for column, value in row.items():
        number = POOL_MODES.get(value) if column == "pool_mode" else value
        if isinstance(number, Number):
            yield f"{table}_{RENAMED.get(column, column)}", labels, number


def exposition(found: list[Sample]) -> bytes:
    families = defaultdict(list)
    for name, labels, value in found:
        families[f"cnpg_pgbouncer_{name}"].append(f"cnpg_pgbouncer_{name}{labels} {value}\n")
    return "".join(f"# TYPE {name} gauge\n{''.join(lines)}" for name, lines in families.items()).encode()


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
