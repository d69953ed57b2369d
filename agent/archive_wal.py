"""`archive-wal PATH`: PostgreSQL's archive_command."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import barman, paths, plan
from .errors import AgentError


def main(path: str) -> None:
    archive, wal = plan.load()["archive"], Path(path)
    if not archive:
        paths.SKIPPED_WAL.touch()
        return
    # No backup needs what precedes the first one, and a bootstrap that has to begin again must
    # find the archive empty. Timeline histories are needed later, so they wait.
    if paths.UNFINISHED.exists() and wal.suffix != ".history":
        return
    if paths.UNFINISHED.exists() or not barman.is_claimed(archive["store"]):
        raise AgentError(f"{barman.location(archive['store'])} is not yet known to be this cluster's archive")

    def upload(file: Path) -> None:
        barman.run("wal-archive", archive["store"], archive["wal_options"], str(file))

    def upload_ahead(status: Path) -> None:
        upload(wal.with_name(status.stem))
        status.rename(status.with_suffix(".done"))

    waiting = sorted(s for s in wal.parent.glob("archive_status/*.ready") if s.stem != wal.name)
    with ThreadPoolExecutor(archive["store"]["parallel"]) as pool:
        for status in waiting[: archive["store"]["parallel"] - 1]:
            pool.submit(upload_ahead, status)  # if it fails, PostgreSQL asks for it in its turn
        upload(wal)
