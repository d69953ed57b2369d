"""Dispatches `python3 -m agent COMMAND`.

Modules are imported on demand, since PostgreSQL starts this program once for each WAL file.
"""

import importlib
import logging
import sys

from .errors import AgentError

log = logging.getLogger(__name__)

# Command: (module, exit status on failure). PostgreSQL reads a status of 1 to 125 from
# `restore-wal` as "no such file" and ends recovery, so a crash there must be louder.
COMMANDS = {
    "run": ("entrypoint", 1),
    "sidecar": ("sidecar", 1),
    "bootstrap": ("bootstrap", 1),
    "finish-bootstrap": ("finish_bootstrap", 1),
    "clone": ("clone", 1),
    "archive-wal": ("archive_wal", 1),
    "restore-wal": ("restore_wal", 255),
    "list-wal": ("list_wal", 1),
    "pooler-metrics": ("pooler_metrics", 1),
    "backup": ("backups", 1),
}


def main(arguments: list[str]) -> int:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s: agent: %(message)s")
    if not arguments or arguments[0] not in COMMANDS:
        log.error("usage: python3 -m agent %s", "|".join(COMMANDS))
        return 2
    module, failure = COMMANDS[arguments[0]]
    try:
        importlib.import_module(f".{module}", __package__).main(*arguments[1:])
    except AgentError as error:
        log.error("%s", error)
        return failure
    except Exception:
        log.exception("%s failed", arguments[0])
        return failure
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
