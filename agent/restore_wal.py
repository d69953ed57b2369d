"""`restore-wal PURPOSE NAME PATH`: PostgreSQL's restore_command.

PostgreSQL cannot tell "no such file" from "no answer", and takes either for the end of the WAL.
Wherever that would end a recovery, this command waits until the store does answer.
"""

import enum
import logging
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NoReturn

from . import barman, paths, plan, wal
from .errors import AgentError
from .plan import Store

log = logging.getLogger(__name__)

RETRY_SECONDS = 3
# A member must be able to take over from the primary while the store hangs.
MEMBER_TIMEOUT_SECONDS = 20


class Outcome(enum.Enum):
    RESTORED = enum.auto()
    ABSENT = enum.auto()
    UNKNOWN = enum.auto()


def main(purpose: str, name: str, path: str) -> NoReturn:
    restore = {"recovery": _for_recovery, "standby": _for_standby, "member": _for_member}[purpose]
    sys.exit(0 if restore(name, path) is Outcome.RESTORED else 1)


def _for_recovery(name: str, path: str) -> Outcome:
    while True:
        store = plan.load()["source"]["store"]
        if not store:
            raise AgentError("the recovery's object store is gone from the values")
        if (outcome := fetch(store, name, path)) is not Outcome.UNKNOWN:
            return outcome
        time.sleep(RETRY_SECONDS)


def _for_standby(name: str, path: str) -> Outcome:
    """The miss that follows a promotion is a standby's last, so it has to be a true one."""
    while paths.STANDBY_PLAN.exists():
        source = plan.load(paths.STANDBY_PLAN)["source"]
        if not source["store"]:
            break
        outcome = fetch(source["store"], name, path)
        # With a server to stream from, the archive is only a fallback and must not hold that up.
        if outcome is not Outcome.UNKNOWN or source["connection"]:
            return outcome
        time.sleep(RETRY_SECONDS)
    return Outcome.ABSENT


def _for_member(name: str, path: str) -> Outcome:
    archive = plan.load()["archive"]
    if not archive or not barman.is_claimed(archive["store"]):
        return Outcome.ABSENT
    return fetch(archive["store"], name, path, MEMBER_TIMEOUT_SECONDS)


def fetch(store: Store, name: str, path: str, timeout: int | None = None) -> Outcome:
    # barman hands out a file that it fetched ahead by name alone, so only the one source may see those.
    is_ahead = store["parallel"] > 1 and not timeout
    ahead = [f"--parallel={store['parallel']}", f"--spool-dir={paths.FETCHED_AHEAD}"] if is_ahead else []
    try:
        result = subprocess.run(
            barman.command("wal-restore", store, ahead, name, path),
            env={**os.environ, **barman.environment(store), "AWS_MAX_ATTEMPTS": "1"},
            stderr=subprocess.PIPE,
            text=True,
            timeout=timeout,
            check=False,
        )
    except (AgentError, subprocess.TimeoutExpired) as error:
        log.warning("cannot fetch %s: %s", name, error)
        return Outcome.UNKNOWN
    outcome = classify(name, result.returncode, result.stderr)
    if outcome is Outcome.UNKNOWN:
        log.warning("cannot fetch %s: %s", name, result.stderr.strip())
    # barman keeps what it has of a download ahead that broke off. A standby would take that for a missing file.
    if outcome is Outcome.RESTORED and "." not in name and not wal.is_whole_segment(Path(path)):
        log.warning("cannot fetch %s: it arrived incomplete", name)
        return Outcome.UNKNOWN
    return outcome


def classify(name: str, status: int, message: str) -> Outcome:
    if status == 0:
        return Outcome.RESTORED
    # Status 1 alone is also a Python that crashed, and in some versions a missing bucket.
    absent = status == 1 and f"WAL file {name} " in message and "does not exist" in message
    return Outcome.ABSENT if absent else Outcome.UNKNOWN
