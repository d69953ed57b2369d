"""The barman-cloud programs, and their catalogue of backups."""

import json
import sys
from datetime import datetime
from typing import NamedTuple

from . import files, mounted, paths, process
from .plan import Store
from .wal import position


class Backup(NamedTuple):
    id: str
    name: str | None
    timeline: int
    begin: datetime
    end: datetime
    begin_lsn: int
    end_lsn: int


def command(program: str, store: Store, options: list[str], *arguments: str) -> list[str]:
    location = [store["destination"], store["server"]]
    return [f"barman-cloud-{program}", *options, *store["options"], *location, *arguments]


def environment(store: Store) -> dict[str, str]:
    variables = {name: mounted.text(ref).strip() for name, ref in store["variables"].items()}
    file_paths = {name: str(mounted.path(ref)) for name, ref in store["file_variables"].items()}
    return variables | file_paths


def run(program: str, store: Store, options: list[str], *arguments: str, env: dict[str, str] | None = None) -> bytes:
    return process.run(*command(program, store, options, *arguments), env=environment(store) | (env or {}))


def location(store: Store) -> str:
    return f"{store['destination'].rstrip('/')}/{store['server']}"


def is_claimed(store: Store) -> bool:
    """Whether it is known to be this cluster's own archive: see archive_claim."""
    return files.holds(paths.ARCHIVE_CLAIM, location(store))


def archived(store: Store, segments: list[str]) -> set[str]:
    """The timeline histories in the archive, and its files in the folders of these segments."""
    folders = " ".join(sorted({name[:16] for name in segments}))
    program = [sys.executable, "-m", "agent", "list-wal", *store["options"], store["destination"], store["server"]]
    return set(process.run(*program, env=environment(store), stdin=folders.encode()).decode().split())


def completed_backups(store: Store) -> list[Backup]:
    """Oldest first."""
    listed = json.loads(run("backup-list", store, ["--format", "json"]))["backups_list"]
    backups = [
        Backup(
            entry["backup_id"],
            entry.get("backup_name"),
            entry["timeline"],
            datetime.fromisoformat(entry["begin_time_iso"]),
            datetime.fromisoformat(entry["end_time_iso"]),
            position(entry["begin_xlog"]),
            position(entry["end_xlog"]),
        )
        for entry in listed
        if entry["status"] == "DONE"
    ]
    return sorted(backups, key=lambda backup: backup.end)
