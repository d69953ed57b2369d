"""`run`: prepares the pod and becomes Patroni.

This is no init container, because the guard must also run when only the container restarts.
"""

import logging
import os
import time

from . import data_directory, kube, paths, pod, process
from .plan import Plan, is_standby
from .refresh import refresh

log = logging.getLogger(__name__)

FORMER_PRIMARY_SECONDS = 300


def main() -> None:
    process.exit_on_sigterm()
    state = refresh()
    snapshot = state.plan["source"]["snapshot"]
    if pod.is_first() and not state.initialized and snapshot:
        data_directory.set_snapshot_aside(snapshot)
    data_directory.discard_unfinished()
    if pod.is_first():
        kube.update("configmaps", f"{pod.cluster()}-config", release_bootstrap_lock)
    data_directory.arrange()
    wait_for_former_primary(state.plan)
    os.execvp("patroni", ["patroni", str(paths.PATRONI_CONFIG)])


def wait_for_former_primary(plan: Plan) -> None:
    """Over old volumes and with new ConfigMaps, Patroni promotes the first to start, and rewinds the rest to it."""
    if is_standby(plan) or plan["instances"] == 1 or not (paths.PGDATA / "standby.signal").exists():
        return
    deadline = paths.PATRONI_CONFIG.stat().st_mtime + FORMER_PRIMARY_SECONDS  # it outlives the container
    while time.time() < deadline:
        if kube.annotation(kube.get("configmaps", f"{pod.cluster()}-leader"), "renewTime"):
            return
        log.info("this volume was a replica's, so it waits for the former primary")
        time.sleep(plan["loop_wait"])


def release_bootstrap_lock(state: kube.Object) -> kube.Object:
    """An empty `initialize` means "being bootstrapped", by a Patroni that is now gone."""
    if kube.annotation(state, "initialize") != "":
        return {}
    return {"metadata": {"annotations": {"initialize": None}}}
