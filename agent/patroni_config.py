"""Patroni's local file: identity, paths and bootstrap. Settings travel in the annotation."""

import json
from typing import Any

from . import files, mounted, paths, pod, postgres
from .plan import Plan, is_standby

AGENT = "python3 -m agent"
API_PORT = 8008
API_USER = "patroni"

Section = dict[str, Any]


def write(plan: Plan, dynamic_configuration: str) -> bool:
    """Returns whether anything changed."""
    # Patroni 4.1 gives a new primary in strict quorum mode an invalid list of standbys until the first one streams.
    # PostgreSQL then keeps the value it had, and this makes that one wait for a standby.
    is_strict = json.loads(dynamic_configuration).get("synchronous_mode_strict")
    changed = files.write(paths.BASE_SETTINGS, b"synchronous_standby_names = '*'\n" if is_strict else b"")
    return changed | files.write(paths.PATRONI_CONFIG, json.dumps(build(plan), ensure_ascii=False).encode())


def api_password() -> str:
    return mounted.read(f"{pod.cluster()}-patroni", "password").decode()


def build(plan: Plan) -> Section:
    api = pod.address(pod.ip(), API_PORT)
    config: Section = {
        "scope": plan["cluster"],
        "name": pod.name(),
        "log": {"level": plan["log_level"]},
        "kubernetes": {
            "namespace": pod.namespace(),
            "labels": {"pgkube.dev/cluster": plan["cluster"]},
            "scope_label": "pgkube.dev/scope",
            "role_label": "role",
            "use_endpoints": False,
        },
        "restapi": {
            "listen": api,
            "connect_address": api,
            "certfile": str(paths.POD_CERTIFICATE),
            "cafile": str(paths.SERVER_AUTHORITIES),
            "authentication": {"username": API_USER, "password": api_password()},
        },
        "watchdog": {"mode": "off"},
        "postgresql": _postgresql(plan),
    }
    if pod.is_first():
        config["bootstrap"] = _bootstrap(plan)
    return config


def _postgresql(plan: Plan) -> Section:
    identity, private = _replication_identity(plan), plan["private"]
    return {
        # The loopback address serves `kubectl port-forward` and service meshes.
        "listen": f"{pod.ip()},127.0.0.1:5432",
        "connect_address": pod.address(pod.ip(), 5432),
        "data_dir": str(paths.PGDATA),
        "pgpass": str(paths.RUN / "pgpass"),
        # A postgresql.conf that came with the data describes another server.
        "custom_conf": str(paths.BASE_SETTINGS),
        "use_unix_socket": True,
        "use_unix_socket_repl": True,
        "authentication": {
            "superuser": {"username": "postgres"},
            "replication": identity,
            "rewind": identity,
        },
        "create_replica_methods": ["clone"],
        "clone": {"command": f"{AGENT} clone", "no_leader": is_standby(plan) and pod.is_first()},
        **({"pg_hba": private["pg_hba"]} if private["pg_hba"] else {}),
        "parameters": {
            **private["parameters"],
            "unix_socket_directories": str(paths.RUN),
            "ssl_cert_file": str(paths.SERVER_CERTIFICATE),
            "ssl_key_file": str(paths.SERVER_CERTIFICATE),
            "ssl_ca_file": str(paths.CLIENT_AUTHORITIES),
        },
    }


def _replication_identity(plan: Plan) -> dict[str, str]:
    """Patroni has one identity for a standby cluster's source and for its own members."""
    source = plan["source"]["connection"]
    if is_standby(plan) and source:
        identity = postgres.source_parameters(source)
        identity["username"] = identity.pop("user")
        if source["password"]:
            identity["password"] = mounted.text(source["password"])
    else:
        secret = plan["tls"]["replication_secret"]
        identity = {
            "username": "streaming_replica",
            # Members dial each other's pod address, which a user's certificate cannot name.
            "sslmode": "verify-ca" if plan["tls"]["server_secret"] else "verify-full",
            "sslcert": str(mounted.path({"name": secret, "key": "tls.crt"})),
            "sslkey": str(mounted.path({"name": secret, "key": "tls.key"})),
        }
    if identity.get("sslmode", "").startswith("verify-") or "sslrootcert" in identity:
        identity["sslrootcert"] = str(paths.SERVER_AUTHORITIES)
    return identity


def _bootstrap(plan: Plan) -> Section:
    method: Section = {"command": f"{AGENT} bootstrap", "no_params": True}
    if plan["bootstrap"]["method"] == "recovery" and plan["source"]["store"]:
        method["recovery_conf"] = {
            "restore_command": f"{AGENT} restore-wal recovery %f %p",
            "recovery_target_action": "promote",
            **plan["bootstrap"]["target"]["settings"],
        }
    return {"method": "agent", "agent": method, "post_bootstrap": f"{AGENT} finish-bootstrap"}
