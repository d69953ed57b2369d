"""Has a replica copied anew when the WAL that it needs is gone. Patroni would let it wait for ever.

It happens to an instance that comes back to its claim after its slot has expired.
"""

import logging
import time
from contextlib import suppress

from . import patroni_api
from .errors import AgentError
from .plan import Plan
from .wal import History

log = logging.getLogger(__name__)

# One that gets its WAL from the archive moves on within this.
PATIENCE_LOOPS = 12


class Rescuer:
    def __init__(self) -> None:
        self._stuck: dict[str, tuple[int, float]] = {}  # by member: where, and since when

    def step(self, plan: Plan) -> None:
        if not patroni_api.is_primary():
            self._stuck.clear()
            return
        for member in patroni_api.members():
            if member["role"] != "leader" and member["state"] != "streaming" and "host" in member:
                self._watch(member["name"], member["host"], PATIENCE_LOOPS * plan["loop_wait"])

    def _watch(self, name: str, host: str, patience: int) -> None:
        status = {}
        with suppress(AgentError):  # it is down
            status = patroni_api.status(host)
        xlog = status.get("xlog", {})
        at = max(xlog.get("received_location") or 0, xlog.get("replayed_location") or 0)
        if not at or status.get("pause") or xlog["paused"] or at >= History.of_primary().oldest_kept():
            self._stuck.pop(name, None)
        elif name not in self._stuck or self._stuck[name][0] != at:
            self._stuck[name] = (at, time.monotonic())
        elif time.monotonic() - self._stuck[name][1] >= patience:
            log.warning("%s needs WAL that is gone, so it is copied anew", name)
            patroni_api.post(host, "/reinitialize", {})
            del self._stuck[name]
