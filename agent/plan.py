"""What pgkube decided at render time. src/render/statefulset/plan writes these types."""

import json
from pathlib import Path
from typing import Literal, TypedDict, cast

from . import paths


class KeyRef(TypedDict):
    name: str
    key: str


class Login(TypedDict):
    """A Secret to fill with a password and the connection strings made from it."""

    secret: str
    user: str
    database: str


class Certificate(TypedDict):
    """A Secret to fill with a certificate from the cluster's own authority."""

    secret: str
    common_name: str
    services: list[str]


class Tls(TypedDict):
    extra_names: list[str]
    server_secret: str | None
    server_ca_secret: str | None
    client_ca_secret: str | None
    replication_secret: str


class Store(TypedDict):
    destination: str
    server: str
    options: list[str]
    variables: dict[str, KeyRef]  # set to the content of a Secret's key
    file_variables: dict[str, KeyRef]  # set to the path of a file that holds it
    parallel: int


class Schedule(TypedDict):
    name: str
    immediate: bool
    seconds: list[int]
    minutes: list[int]
    hours: list[int]
    days: list[int]
    months: list[int]
    weekdays: list[int]  # Sunday is 0
    either_day: bool


class Archive(TypedDict):
    store: Store
    must_be_unused: bool
    wal_options: list[str]
    backup_options: list[str]
    retention: str | None
    schedules: list[Schedule]


class Connection(TypedDict):
    parameters: dict[str, str]  # libpq's
    password: KeyRef | None
    files: dict[str, KeyRef]  # sslcert, sslkey and sslrootcert


class Source(TypedDict):
    """Where the data comes from."""

    snapshot: str | None
    store: Store | None
    connection: Connection | None


class Target(TypedDict):
    backup_id: str | None
    settings: dict[str, str]  # PostgreSQL's recovery_target*


class Script(TypedDict):
    database: str
    sql: str | None
    secret: KeyRef | None
    config_map: KeyRef | None


class Import(TypedDict):
    databases: list[str]
    roles: list[str]
    into: str | None  # microservice: the one database to fill, which `owner` then owns
    owner: str | None
    dump_options: list[str]
    sections: dict[str, list[str]]  # pg_restore's sections in order, each with its options
    scripts: list[Script]


class Bootstrap(TypedDict):
    method: Literal["initdb", "recovery", "basebackup", "standby"]
    base: Literal["snapshot", "store", "connection"] | None  # the part of the source to copy first
    initdb_options: list[str]
    target: Target
    scripts: list[Script]
    logical_import: Import | None


class Private(TypedDict):
    """Settings with a credential. Patroni shows those in its annotation to whoever asks."""

    parameters: dict[str, str]
    pg_hba: list[str]


class Plan(TypedDict):
    cluster: str
    instances: int
    loop_wait: int
    log_level: str
    switchover: bool
    secrets: list[str]
    logins: list[Login]
    certificates: list[Certificate]
    tls: Tls
    passwords: dict[str, str]  # the variables that setup.sql reads, and their Secrets
    scram_passwords: bool
    private: Private
    archive: Archive | None
    source: Source
    bootstrap: Bootstrap


def load(path: Path | None = None) -> Plan:
    return cast(Plan, json.loads((path or paths.PLAN).read_bytes()))


def is_standby(plan: Plan) -> bool:
    return plan["bootstrap"]["method"] == "standby"
