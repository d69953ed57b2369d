"""Changes to the values reach the running database."""

import base64
import subprocess

import psycopg
import pytest
from harness.machine import until

STARTED = "SELECT pg_postmaster_start_time()"
NEW_SLOT = "SELECT pg_create_logical_replication_slot('subscriber', 'pgoutput')"
RADIUS = "host all nobody all radius radiusservers=127.0.0.1 radiussecrets=shared-word"
SLOTS = "SELECT array_agg(slot_name::text) FROM pg_replication_slots WHERE slot_type = 'logical'"


def parameters(**settings):
    return {"cluster": {"postgresql": {"parameters": settings}}}


def setting(name):
    return f"SELECT setting FROM pg_settings WHERE name = '{name}'"


def in_order_of_restart(db):
    started = dict(zip(db.pods(), db.everywhere(STARTED), strict=True))
    return sorted(started, key=started.get)


def test_instances_restart_only_when_postgresql_needs_it(release):
    db = release("db", {"cluster": {"instances": 3}}).apply({}, "--wait").until_ready()
    pods, started, password = db.pods(), db.everywhere(STARTED), db.secret("app")["password"]

    db.apply({}, "--wait")
    assert db.pgkube("diff").returncode == 0
    db.apply(parameters(work_mem="9MB", jit="f") | {"patroni": {"ttl": 25}}, "--wait")
    assert db.everywhere(setting("jit")) == ["off"] * 3
    assert db.everywhere(setting("work_mem")) == ["9216"] * 3
    assert db.api.get("configmaps/db-cluster-leader")["metadata"]["annotations"]["ttl"] == "25"
    assert db.everywhere(STARTED) == started

    first_primary = db.primary()
    db.rows(NEW_SLOT)
    db.apply(parameters(max_connections="150"), "--wait").until_ready()
    db.until("the former primary to drop the slot that nothing reads", lambda: db.everywhere(SLOTS) == [None] * 3)
    assert db.everywhere(setting("max_connections")) == ["150"] * 3
    assert in_order_of_restart(db)[-1] is first_primary
    assert db.primary() is not first_primary

    db.rows(NEW_SLOT)
    db.apply(parameters(max_connections="60", work_mem=None), "--wait", "--allow", "downtime").until_ready()
    assert db.value(SLOTS) == ["subscriber"]
    assert db.everywhere(setting("max_connections")) == ["60"] * 3
    assert db.everywhere(setting("work_mem")) == ["4096"] * 3
    assert in_order_of_restart(db)[0] is db.primary()

    assert db.pods() == pods
    assert db.secret("app")["password"] == password


def test_volumes_grow_in_place_and_pods_roll_without_losing_data(release):
    wal = {"enabled": True, "size": "1Gi"}
    patroni = {"slots": {"orders": {"type": "logical", "database": "app", "plugin": "pgoutput"}}}
    db = release("db", {"cluster": {"instances": 2, "walStorage": wal}, "patroni": patroni})
    db.apply({}, "--wait").until_ready().until_everywhere(SLOTS, ["orders"])
    db.rows("CREATE TABLE kept AS SELECT 1")
    pods = db.pods()
    for pod in pods:
        assert any(db.kubelet.claims.directory(f"pgwal-{pod.name}").glob("pg_wal/0000*"))

    db.apply({"cluster": {"storage": {"size": "20Gi"}}}, "--wait")
    claims = {c["metadata"]["name"]: c["status"]["capacity"]["storage"] for c in db.api.items("persistentvolumeclaims")}
    assert claims == {
        f"{volume}-db-cluster-{n}": size for volume, size in (("pgdata", "20Gi"), ("pgwal", "1Gi")) for n in (0, 1)
    }
    assert db.pods() == pods
    assert db.pgkube("diff").returncode == 0

    db.apply({"cluster": {"resources": {"requests": {"memory": "1Gi"}}}}, "--wait").until_ready()
    assert not set(db.pods()) & set(pods)
    assert db.everywhere("SELECT count(*) FROM kept") == [1, 1]

    [standby] = [pod for pod in db.pods() if pod is not db.primary()]
    switched = standby.execute("postgres", "patronictl", "switchover", "--force", "--candidate", standby.name)
    assert "Successfully switched over" in switched.stdout, switched
    db.until("the switchover", lambda: db.primary() is standby)
    assert db.value(SLOTS) == ["orders"]
    db.apply({"cluster": {"instances": 3}, "patroni": {"slots": None}}, "--wait", "--allow", "data-loss")
    db.until_everywhere("SELECT count(*) FROM kept", 1)
    db.until_everywhere(SLOTS, None)


def put_secret(db, name, **data):
    body = {"metadata": {"name": name}, "data": {k: base64.b64encode(v.encode()).decode() for k, v in data.items()}}
    if not db.api.call("PATCH", f"secrets/{name}", body):
        db.api.call("POST", "secrets", body)


def test_roles_databases_poolers_and_certificates_with_plain_kubectl(release, tmp_path):
    awkward = "it's \\ a :'pw' \"1\""
    role = {"name": 'o\'brien "x"', "login": True, "inRoles": ["pg_monitor"], "passwordSecret": {"name": "reader"}}
    database = {"name": "shop", "owner": role["name"], "extensions": [{"name": "pg_trgm", "schema": "tools"}]}
    values = {
        "version": {"postgresql": "15"},
        "cluster": {
            "roles": [role],
            "initdb": {"postInitApplicationSQL": ["CREATE TABLE seeded AS SELECT '100%' AS s"]},
        },
        "databases": [database | {"schemas": [{"name": "tools", "owner": "app"}]}],
        "poolers": [{"name": "rw", "instances": 1, "poolMode": "transaction", "monitoring": {"enabled": True}}],
    }
    db = release("db", values)
    put_secret(db, "reader", username=role["name"], password=awkward)
    db.apply_with_kubectl().until_ready()
    pods, app = db.pods(), db.secret("app")

    reader = {"username": role["name"], "password": awkward}
    assert db.value("SELECT s FROM seeded") == "100%"
    assert db.value("SELECT tools.similarity('a', 'a')", dbname="shop") == 1
    assert db.value("SELECT pg_has_role('pg_monitor', 'member')", login=reader, dbname="shop") is True
    db.until("the pooler", lambda: db.value("SELECT current_user", at="pooler-rw", login="app") == "app")
    with pytest.raises(psycopg.OperationalError):
        db.connect(at="pooler-rw", login={"username": "app", "password": "a guess"})
    [pooler] = db.kubelet.services.endpoints("db-cluster-pooler-rw")
    page = until("the pooler's metrics", lambda: pooler.metrics(9127), tolerate=OSError).splitlines()
    assert {"cnpg_pgbouncer_up 1", 'cnpg_pgbouncer_pools_pool_mode{database="app",user="app"} 2'} <= set(page)
    assert any(line.startswith('cnpg_pgbouncer_stats_total_query_count{database="app"} ') for line in page)

    certificate, key = tmp_path / "own.crt", tmp_path / "own.key"
    request = ["req", "-x509", "-nodes", "-newkey", "rsa:2048", "-subj", "/CN=db-cluster-rw"]
    subprocess.run(["openssl", *request, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    put_secret(
        db, "own", **{"ca.crt": certificate.read_text(), "tls.crt": certificate.read_text(), "tls.key": key.read_text()}
    )
    put_secret(db, "reader", password="rotated")
    change = {
        "cluster": {
            "roles": [role | {"inRoles": []}],
            "postgresql": {"parameters": {"app.jwt_secret": "signing-key"}, "pg_hba": [RADIUS]},
            "certificates": {"serverTLSSecret": "own", "serverCASecret": "own"},
        },
        "databases": [database | {"ensure": "absent"}],
    }
    db.apply_with_kubectl(change)
    own = {"sslrootcert": certificate}
    reader["password"] = "rotated"
    db.until(
        "the new password", lambda: db.value("SELECT NOT pg_has_role('pg_monitor', 'member')", login=reader, **own)
    )
    db.until("shop to go", lambda: not db.rows("SELECT 1 FROM pg_database WHERE datname = 'shop'", **own))
    db.until("the private parameter", lambda: db.value("SHOW app.jwt_secret", **own) == "signing-key")
    db.until("the private line", lambda: db.rows("SELECT 1 FROM pg_hba_file_rules WHERE auth_method = 'radius'", **own))
    served = db.primary().execute("postgres", "patronictl", "show-config").stdout
    assert "loop_wait" in served and "signing-key" not in served and "shared-word" not in served
    assert (db.pods(), db.secret("app")) == (pods, app)
    logs = "".join(log.read_text() for log in (tmp_path / "logs").iterdir())
    assert not [password for password in (awkward, "rotated", "shared-word", app["password"]) if password in logs]
