"""Fills the data directory with a physical copy of the source."""

import logging
from datetime import datetime

from . import barman, data_directory, paths, postgres, process
from .barman import Backup
from .errors import AgentError
from .plan import Plan, Target
from .wal import position

log = logging.getLogger(__name__)


def from_source(plan: Plan) -> None:
    source, base = plan["source"], plan["bootstrap"]["base"]
    if source["snapshot"] and paths.SNAPSHOT_PGDATA.exists():
        paths.SNAPSHOT_PGDATA.rename(paths.PGDATA)
    elif source["snapshot"] and plan["bootstrap"]["method"] == "recovery":
        raise AgentError(f"the volume made from snapshot {source['snapshot']} holds no database")
    elif (store := source["store"]) and base != "connection":
        backup = choose_backup(barman.completed_backups(store), plan["bootstrap"]["target"])
        log.info("restoring backup %s from %s", backup.id, barman.location(store))
        barman.run("restore", store, [], backup.id, str(paths.PGDATA))
    elif connection := source["connection"]:
        base_backup(postgres.source(connection), postgres.source_environment(connection))
    else:
        raise AgentError("there is nothing to copy: the snapshot is used up, and the values name no other source")
    data_directory.remove_foreign_files()


def base_backup(dsn: str, env: dict[str, str] | None = None) -> None:
    options = ["--wal-method=stream", "--checkpoint=fast", "--no-password"]
    if paths.WAL.parent.is_dir():
        options.append(f"--waldir={paths.WAL}")
    process.run("pg_basebackup", f"--pgdata={paths.PGDATA}", f"--dbname={dsn}", *options, env=env)


def choose_backup(backups: list[Backup], target: Target) -> Backup:
    """The newest that ends before the target. barman's own choice can be one that failed."""
    settings = target["settings"]
    if wanted := target["backup_id"]:
        backups = [backup for backup in backups if wanted in (backup.id, backup.name)]
    if time := settings.get("recovery_target_time"):
        backups = [backup for backup in backups if backup.end <= datetime.fromisoformat(time)]
    if lsn := settings.get("recovery_target_lsn"):
        backups = [backup for backup in backups if backup.end_lsn <= position(lsn)]
    if (timeline := settings.get("recovery_target_timeline", "")).isdigit():
        backups = [backup for backup in backups if backup.timeline <= int(timeline)]
    if not backups:
        raise AgentError("the store has no completed backup from which the target can be reached")
    return backups[-1]
