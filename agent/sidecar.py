"""`sidecar`: the duties that Patroni leaves. Each has a thread, so a slow one holds up no other."""

import json
import logging
import threading
import time
from collections.abc import Callable

from . import archive_claim, barman, data_directory, kube, metrics, paths, patroni_api, pod, process, setup_sql, slots
from .archive_gaps import GapWatcher
from .backups import Scheduler
from .errors import AgentError
from .plan import Archive, is_standby
from .refresh import Refreshed, refresh
from .restarts import Restarter, attainable
from .stranded import Rescuer

log = logging.getLogger(__name__)

STATUS = "pgkube.dev/status"
LONGEST_BACKOFF_SECONDS = {"backups": 600, "gaps": 60}


class Sidecar:
    def __init__(self, state: Refreshed) -> None:
        self._state = state
        self._reload_owed = state.needs_reload
        self._problems: dict[str, str] = {}
        self._script_run: setup_sql.Script | None = None
        self._scheduler = Scheduler()
        self._restarter = Restarter()
        self._gaps = GapWatcher()
        self._rescuer = Rescuer()

    def start(self) -> None:
        duties = {
            "configuration": self._configure,
            "restarts": lambda: self._restarter.step(self._state.plan),
            "replicas": lambda: self._rescuer.step(self._state.plan),
            "setup": self._set_up,
            "slots": slots.tidy,
            "archive": self._claim_archive,
            "gaps": self._watch_gaps,
            "backups": self._back_up,
            "data": _accept_foreign_copy,
            "status": self._report,
        }
        for name, duty in duties.items():
            threading.Thread(target=self._repeat, args=(name, duty), daemon=True).start()

    def gauges(self) -> metrics.Gauges:
        latest = self._scheduler.latest
        return {
            "last_backup_timestamp_seconds": latest.timestamp() if latest else 0,
            "failing_duties": len(self._problems),
        }

    def _repeat(self, name: str, duty: Callable[[], None]) -> None:
        failures = 0
        while True:
            try:
                duty()
            except Exception as error:
                if self._problems.get(name) != str(error):
                    log.warning("%s: %s", name, error, exc_info=not isinstance(error, AgentError))
                self._problems[name] = str(error)
                failures += 1
            else:
                self._problems.pop(name, None)
                failures = 0
            pause = self._state.plan["loop_wait"]
            backoff = min(pause * failures**2, LONGEST_BACKOFF_SECONDS.get(name, 0))
            time.sleep(max(pause, backoff))

    def _configure(self) -> None:
        state = refresh()
        # Patroni does not write out a change that arrives while PostgreSQL starts, unless it is told to reload.
        self._reload_owed |= state.needs_reload or state.dynamic_configuration != self._state.dynamic_configuration
        self._state = state
        if self._reload_owed and patroni_api.running_status():
            patroni_api.post(pod.ip(), "/reload", {})
            self._reload_owed = False

    def _set_up(self) -> None:
        if not patroni_api.is_primary():
            self._script_run = None
            return
        script = setup_sql.Script.of(self._state.plan)
        if script != self._script_run:
            script.run()
            self._script_run = script
            log.info("roles and databases are up to date")

    def _claim_archive(self) -> None:
        archive = self._state.plan["archive"]
        if archive and not barman.is_claimed(archive["store"]) and patroni_api.is_primary():
            archive_claim.claim(archive)

    def _watch_gaps(self) -> None:
        if archive := self._archive_to_write():
            self._gaps.step(archive["store"])

    def _back_up(self) -> None:
        if archive := self._archive_to_write():
            self._scheduler.step(archive, self._state.created, self._gaps.cut_off)

    def _archive_to_write(self) -> Archive | None:
        archive = self._state.plan["archive"]
        return archive if archive and barman.is_claimed(archive["store"]) and patroni_api.is_primary() else None

    def _report(self) -> None:
        """Tells `pgkube apply --wait`, and whoever describes the pod, how far this instance is."""
        state = self._state
        status = {"revision": state.revision, "waitingFor": self._waiting_for(state), "problems": dict(self._problems)}
        kube.annotate("pods", pod.name(), STATUS, json.dumps(status, sort_keys=True))

    def _waiting_for(self, state: Refreshed) -> str | None:
        plan, applied = state.plan, paths.APPLIED_CONFIGURATION
        # Read before the status, which then shows any restart that this configuration needs.
        is_applied = applied.exists() and json.loads(applied.read_bytes()) == json.loads(state.dynamic_configuration)
        try:
            status = patroni_api.status(pod.ip())
        except AgentError:
            return "Patroni to start"
        if paths.UNFINISHED.exists():
            return "its data"
        if status.get("state") != "running":
            return "PostgreSQL to start"
        if not is_applied or self._reload_owed:
            return "Patroni to take up the configuration"
        if pending := attainable(status.get("pending_restart_reason", {}), plan):
            return f"a restart for {', '.join(pending)}"
        if status.get("role") != "primary" and not is_standby(plan) and patroni_api.is_leader():
            return "the promotion"
        if status.get("role") == "primary" and self._script_run != setup_sql.Script.of(plan):
            return "roles and databases"
        if status.get("role") == "primary" and plan["archive"] and not barman.is_claimed(plan["archive"]["store"]):
            return "the archive"
        return None


def _accept_foreign_copy() -> None:
    """`patronictl reinit --from-leader` copies without the agent, and leaves the marker of an earlier attempt."""
    if paths.UNFINISHED.exists() and patroni_api.running_status().get("replication_state") == "streaming":
        data_directory.finish()


def main() -> None:
    process.exit_on_sigterm()
    while not paths.PATRONI_CONFIG.exists():  # the other container goes first
        time.sleep(0.5)
    sidecar = Sidecar(refresh())
    sidecar.start()
    metrics.serve(sidecar.gauges)
