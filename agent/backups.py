"""Base backups and their retention. `backup [NAME]` takes one now."""

import logging
from datetime import datetime, timezone

from . import archive_claim, barman, paths, patroni_api, plan, postgres
from .barman import Backup
from .errors import AgentError
from .plan import Archive, Schedule, Store
from .schedule import last_due

log = logging.getLogger(__name__)


def main(name: str = "") -> None:
    archive = plan.load()["archive"]
    if not archive:
        raise AgentError("backups.objectStorage is not configured")
    if not patroni_api.is_primary():
        raise AgentError("backups are taken on the primary: the pod labelled role=primary")
    archive_claim.claim(archive)
    take(archive, name or _name("manual", datetime.now(timezone.utc)))
    expire(archive)


def take(archive: Archive, name: str) -> None:
    log.info("taking backup %s", name)
    options = [*archive["backup_options"], f"--name={name}", f"--host={paths.RUN}", "--user=postgres"]
    barman.run("backup", archive["store"], options, env={"PGOPTIONS": postgres.session()})
    log.info("backup %s is complete", name)


def expire(archive: Archive) -> None:
    if policy := archive["retention"]:
        unit = {"d": "DAYS", "w": "WEEKS", "m": "MONTHS"}[policy[-1]]
        barman.run("backup-delete", archive["store"], [f"--retention-policy=RECOVERY WINDOW OF {policy[:-1]} {unit}"])


def owed(schedules: list[Schedule], now: datetime, created: datetime, latest: datetime | None) -> str | None:
    """Names the backup to take now: one is owed if none began since a schedule was last due.

    The catalogue is the only state, so a new primary carries on, and an outage is made up once.
    """
    for schedule in schedules:
        due = last_due(schedule, now)
        if due and (schedule["immediate"] or due >= created) and (not latest or latest < due):
            return _name(schedule["name"], due)
    return None


def _name(prefix: str, instant: datetime) -> str:
    return f"{prefix}-{instant:%Y%m%d%H%M%S}"


class Scheduler:
    """Remembers the catalogue between backups, so that an idle cluster does not poll the store."""

    def __init__(self) -> None:
        self.latest: datetime | None = None
        self._store: Store | None = None

    def step(self, archive: Archive, created: datetime, cut_off: Backup | None) -> None:
        """`cut_off` is a backup after which the archive has a gap. It must not stay the newest."""
        now = datetime.now(timezone.utc)

        def wanted() -> str | None:
            is_cut_off = cut_off and (not self.latest or self.latest <= cut_off.begin)
            return owed(archive["schedules"], now, created, self.latest) or (_name("gap", now) if is_cut_off else None)

        if archive["store"] == self._store and not wanted():
            return
        backups = barman.completed_backups(archive["store"])
        self.latest = max((backup.begin for backup in backups), default=None)
        self._store = archive["store"]
        if name := wanted():
            take(archive, name)
            self.latest = now
            expire(archive)
