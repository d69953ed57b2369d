"""Serves Patroni's metrics, and what Patroni does not know: backups, archiving and setup."""

import time
from collections.abc import Callable
from contextlib import suppress

from . import metrics_server, paths, patroni_api, postgres
from .errors import AgentError

PORT = 9187

ACTIVITY = """
SELECT (SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'),
  current_setting('max_connections')::int,
  CASE WHEN pg_is_in_recovery() AND pg_last_wal_receive_lsn() > pg_last_wal_replay_lsn()
    THEN coalesce(extract(epoch FROM now() - pg_last_xact_replay_timestamp()), 0) ELSE 0 END
"""

Gauges = dict[str, float]


def exposition(gauges: Gauges) -> bytes:
    lines = (f"# TYPE pgkube_{name} gauge\npgkube_{name} {value}\n" for name, value in gauges.items())
    return "".join(lines).encode()


def server_gauges() -> Gauges:
    now, waiting = time.time(), []
    for status in paths.ARCHIVE_STATUS.glob("*.ready"):
        with suppress(FileNotFoundError):  # archived meanwhile
            waiting.append(now - status.stat().st_mtime)
    gauges: Gauges = {"oldest_unarchived_wal_seconds": max(waiting, default=0)}
    with suppress(AgentError):  # `patroni_postgres_running` tells of a server that is down
        [(used, limit, lag)] = postgres.query(postgres.local(), ACTIVITY)
        gauges |= {"connections": used, "max_connections": limit, "replication_lag_seconds": lag}
    return gauges


def serve(gauges: Callable[[], Gauges]) -> None:
    metrics_server.serve(PORT, lambda: patroni_api.metrics() + exposition(server_gauges() | gauges()))
