"""Drops the logical slots that nothing will read again, which would keep WAL until the volume is full.

Patroni is told to drop no logical slot, since it would take those that applications create along.
"""

import json
import logging
from typing import TypedDict, cast

from . import files, paths, patroni_api, postgres

log = logging.getLogger(__name__)

# `synced` is new in PostgreSQL 17.
LOGICAL = """
SELECT slot_name FROM pg_replication_slots s
WHERE slot_type = 'logical' AND NOT temporary AND to_jsonb(s) ->> 'synced' IS DISTINCT FROM 'true'
"""


class Record(TypedDict):
    declared: list[str]  # in `patroni.slots`
    was_primary: bool


def tidy() -> None:
    status = patroni_api.running_status()
    if not status or not paths.APPLIED_CONFIGURATION.exists():
        return
    declared = sorted(json.loads(paths.APPLIED_CONFIGURATION.read_bytes()).get("slots", {}))
    record: Record = {"declared": [], "was_primary": True}  # for all that is known
    if paths.SLOTS.exists():
        record = cast(Record, json.loads(paths.SLOTS.read_bytes()))
    removed = set(record["declared"]) - set(declared)
    # A primary that restarts is in recovery for a moment, but streams from nobody.
    is_replaced = record["was_primary"] and status.get("replication_state") == "streaming"
    if removed or is_replaced:
        for (name,) in postgres.query(postgres.local(), LOGICAL):
            if name in removed or (is_replaced and name not in declared):
                postgres.query(postgres.local(), "SELECT pg_drop_replication_slot(%s)", (name,))
                log.info("dropped the replication slot %s", name)
    was_primary = status.get("role") == "primary" or (record["was_primary"] and not is_replaced)
    files.write(paths.SLOTS, json.dumps(Record(declared=declared, was_primary=was_primary)).encode())
