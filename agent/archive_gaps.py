"""Holds the archive to all the WAL since its newest backup. A recovery would take a gap for the end, and succeed.

WAL is skipped while backups are off, and a new primary counts as archived whatever it has streamed from the old one.
"""

import logging
import time

from . import barman, paths, patroni_api
from .barman import Backup
from .plan import Store
from .wal import History

log = logging.getLogger(__name__)

RECHECK_SECONDS = 3600


class GapWatcher:
    def __init__(self) -> None:
        self.cut_off: Backup | None = None  # a backup from which the present cannot be reached
        self._checked: object = None

    def step(self, store: Store) -> None:
        skipped = paths.SKIPPED_WAL.exists() and paths.SKIPPED_WAL.stat().st_mtime_ns
        situation = (store, skipped, patroni_api.running_status().get("timeline"), time.monotonic() // RECHECK_SECONDS)
        if situation == self._checked:
            return
        backups = barman.completed_backups(store)
        self.cut_off = backups[-1] if backups and not mend(store, backups[-1], History.of_primary()) else None
        self._checked = situation


def mend(store: Store, backup: Backup, history: History) -> bool:
    """Has PostgreSQL archive what is missing and still in pg_wal. Returns whether that closes every gap."""
    if not history.passes(backup.timeline, backup.end_lsn):
        log.warning("backup %s is on a timeline that the cluster has left", backup.id)
        return False
    segments = history.segments_from(backup.begin_lsn)
    histories = [file.name for file in paths.PG_WAL.glob("*.history")]
    # Read before the archive is, so that a file on its way there is seen in one or the other.
    waiting = {status.stem for status in paths.ARCHIVE_STATUS.glob("*.ready")}
    missing = sorted({*segments, *histories} - waiting - barman.archived(store, segments))
    lost = [name for name in missing if not _archive_again(name)]
    if lost:
        log.warning("the archive lacks %s to %s, which this instance no longer has", lost[0], lost[-1])
    elif missing:
        log.info("the archive lacks %s to %s, which are archived again", missing[0], missing[-1])
    return not lost


def _archive_again(name: str) -> bool:
    file = paths.PG_WAL / name
    if file.exists():
        (paths.ARCHIVE_STATUS / f"{name}.ready").touch(0o600)
        (paths.ARCHIVE_STATUS / f"{name}.done").unlink(missing_ok=True)
    return file.exists()  # until now, a checkpoint was free to remove it
