"""Connections to this pod's PostgreSQL and to the source's."""

from contextlib import closing
from typing import Any

import psycopg2
from psycopg2.extensions import make_dsn

from . import mounted, paths
from .errors import AgentError
from .plan import Connection

# The agent's sessions never wait for a standby, time out, log a password or take a database owner's settings.
SESSION = " ".join(
    f"-c {setting}"
    for setting in (
        "synchronous_commit=local",
        "statement_timeout=0",
        "lock_timeout=0",
        "idle_in_transaction_session_timeout=0",
        "idle_session_timeout=0",
        "default_transaction_read_only=off",
        "search_path=public",
        "log_statement=none",
        "log_min_duration_statement=-1",
        "log_min_duration_sample=-1",
        "log_transaction_sample_rate=0",
        "log_min_error_statement=panic",
        "pg_stat_statements.track_utility=off",
        "pgaudit.log=none",
    )
)

Row = tuple[Any, ...]


def session() -> str:
    version = paths.PGDATA / "PG_VERSION"
    has_transaction_timeout = version.exists() and int(version.read_text()) >= 17
    return f"{SESSION} -c transaction_timeout=0" if has_transaction_timeout else SESSION


def local(database: str = "postgres") -> str:
    return make_dsn(host=str(paths.RUN), user="postgres", dbname=database, options=session())


def source_parameters(connection: Connection) -> dict[str, str]:
    files = {name: str(mounted.path(ref)) for name, ref in connection["files"].items()}
    return connection["parameters"] | files


def source(connection: Connection, database: str | None = None) -> str:
    """Holds no password, as it goes on command lines: see `source_environment`."""
    parameters = {"dbname": "postgres", "connect_timeout": "30"} | source_parameters(connection)
    return make_dsn(None, **(parameters | ({"dbname": database} if database else {})))


def source_environment(connection: Connection) -> dict[str, str]:
    return {"PGPASSWORD": mounted.text(connection["password"])} if connection["password"] else {}


def query(dsn: str, sql: str, parameters: Row | None = None, password: str | None = None) -> list[Row]:
    try:
        with closing(psycopg2.connect(dsn, password=password)) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute(sql, parameters)
            return cursor.fetchall() if cursor.description else []
    except psycopg2.Error as error:
        # The full text quotes the statement, which may hold a password.
        raise AgentError(error.diag.message_primary or str(error).strip()) from None


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
