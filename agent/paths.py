"""Where things are in a pod. The mount points are those of templates/statefulset."""

from pathlib import Path

DATA_VOLUME = Path("/var/lib/postgresql/data")
PGDATA = DATA_VOLUME / "pgdata"
APPLIED_CONFIGURATION = PGDATA / "patroni.dynamic.json"  # Patroni saves it once it has acted on it
PG_WAL = PGDATA / "pg_wal"
ARCHIVE_STATUS = PG_WAL / "archive_status"
FAILED_PGDATA = DATA_VOLUME / "pgdata.failed"  # where Patroni moves a bootstrap that failed
UNFINISHED = DATA_VOLUME / "unfinished"  # exists for as long as PGDATA is incomplete
SNAPSHOT_PGDATA = DATA_VOLUME / "snapshot"
RESTORED_SNAPSHOT = DATA_VOLUME / "restored-from"
ARCHIVED_TO = DATA_VOLUME / "archived-to"  # the last claim, which outlives the ConfigMap that held it
SLOTS = DATA_VOLUME / "slots.json"
DUMP = DATA_VOLUME / "dump"
WAL = Path("/var/lib/postgresql/wal/pg_wal")

RUN = Path("/run/pgkube")  # in memory, and shared by both containers
PLAN = RUN / "plan.json"
STANDBY_PLAN = RUN / "standby-plan.json"
SETUP_SQL = RUN / "setup.sql"
SECRETS = RUN / "secrets"
ARCHIVE_CLAIM = RUN / "archive-claim"
SKIPPED_WAL = RUN / "skipped-wal"  # touched for each WAL file that passes while backups are off
PATRONI_CONFIG = RUN / "patroni.json"
BASE_SETTINGS = RUN / "base.conf"
POD_CERTIFICATE = RUN / "pod.pem"
SERVER_CERTIFICATE = RUN / "server.pem"
SERVER_AUTHORITIES = RUN / "server-ca.pem"
CLIENT_AUTHORITIES = RUN / "client-ca.pem"

FETCHED_AHEAD = Path("/var/tmp/source-wal")
SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
