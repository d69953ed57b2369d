"""Keeps an incomplete data directory from ever being served.

Patroni adopts whatever directory it finds. So a marker is written before the first byte of a
copy and removed after the last, and a container that starts and finds it begins again.
"""

import logging
import shutil

from . import files, paths, process

log = logging.getLogger(__name__)

# They describe the server that the data came from. The first two are CloudNativePG's.
FOREIGN_FILES = (
    "custom.conf",
    "override.conf",
    "postgresql.base.conf",
    "patroni.dynamic.json",
    "postmaster.pid",
    "recovery.signal",
    "standby.signal",
)


def begin() -> None:
    files.write(paths.UNFINISHED, b"")
    files.remove(paths.ARCHIVED_TO)  # a volume made from a snapshot has its source's
    files.remove(paths.SLOTS)
    _discard_wal()


def finish() -> None:
    process.run("sync", "--file-system", str(paths.DATA_VOLUME))
    paths.UNFINISHED.unlink()
    files.sync(paths.DATA_VOLUME)


def discard_unfinished() -> None:
    if not paths.UNFINISHED.exists():
        return
    log.warning("discarding the data of a copy that did not finish")
    for path in (paths.PGDATA, paths.FAILED_PGDATA, paths.DUMP):
        files.remove(path)
    _discard_wal()
    finish()


def _discard_wal() -> None:
    if not paths.SNAPSHOT_PGDATA.exists():  # else its WAL may have been moved there already
        files.remove(paths.WAL)
        files.remove(paths.WAL.with_suffix(".failed"))


def set_snapshot_aside(snapshot: str) -> None:
    """Empties PGDATA so that Patroni bootstraps, unless the snapshot was restored before."""
    if files.holds(paths.RESTORED_SNAPSHOT, snapshot) or paths.SNAPSHOT_PGDATA.exists():
        return
    # The volume holds the only copy, so an attempt that failed is taken up again, not discarded.
    for candidate in (paths.PGDATA, paths.FAILED_PGDATA):
        if (candidate / "PG_VERSION").exists():
            candidate.rename(paths.SNAPSHOT_PGDATA)
            return


def remove_foreign_files() -> None:
    for name in FOREIGN_FILES:
        files.remove(paths.PGDATA / name)
    for name in ("postgresql.conf", "postgresql.auto.conf"):
        files.write(paths.PGDATA / name, b"")


def arrange() -> None:
    """Gives the directory the mode and the layout that this pod needs."""
    if not (paths.PGDATA / "PG_VERSION").exists():
        return
    paths.PGDATA.chmod(0o700)  # fsGroup can leave it group-writable, which PostgreSQL rejects
    if paths.WAL.parent.is_dir():
        _move_wal_to_its_volume()


def _move_wal_to_its_volume() -> None:
    """Can be interrupted at any step, and run again."""
    link, moved = paths.PG_WAL, paths.PGDATA / "pg_wal.moved"
    if link.is_dir() and not link.is_symlink():
        files.remove(paths.WAL)
        shutil.copytree(link, paths.WAL)
        process.run("sync", "--file-system", str(paths.WAL))
        link.rename(moved)
    if not link.is_symlink():
        link.symlink_to(paths.WAL)
        files.sync(paths.PGDATA)
    files.remove(moved)


def control_data() -> dict[str, str]:
    output = process.run("pg_controldata", str(paths.PGDATA), env={"LC_ALL": "C"}).decode()
    pairs = (line.partition(":") for line in output.splitlines())
    return {name: value.strip() for name, _, value in pairs}
