"""The cluster itself: replication, Services, TLS, RBAC and failover."""

import itertools
import threading
from contextlib import suppress

import psycopg
import pytest

# Patroni labels a pod as the primary once it has the lock, a moment before PostgreSQL is promoted.
DURING_A_FAILOVER = (psycopg.OperationalError, psycopg.errors.ReadOnlySqlTransaction)


class Writer(threading.Thread):
    """Inserts numbers through the -rw Service, and keeps those whose commit was acknowledged."""

    def __init__(self, db):
        super().__init__(daemon=True)
        self.db, self.acknowledged, self.done = db, [], threading.Event()

    def run(self):
        numbers = itertools.count()
        while not self.done.wait(0.2):
            with suppress(*DURING_A_FAILOVER), self.db.connect(login="app") as session:
                while not self.done.wait(0.005):
                    session.execute("INSERT INTO numbers VALUES (%s)", [number := next(numbers)])
                    self.acknowledged.append(number)

    def until_more(self, count):
        wanted = len(self.acknowledged) + count
        self.db.until(f"{count} more commits", lambda: len(self.acknowledged) >= wanted)


def test_a_killed_primary_is_replaced_and_no_acknowledged_write_is_lost(release, kubelet):
    synchronous = {"method": "any", "number": 1}
    db = release("db", {"cluster": {"instances": 3, "postgresql": {"synchronous": synchronous}}})
    with db.watching(lambda _: db.value("SHOW synchronous_standby_names")) as standby_names:
        db.apply({}, "--wait").until_ready().until("an answer", lambda: standby_names)
    assert "" not in standby_names
    db.rows("CREATE TABLE numbers (n int PRIMARY KEY)", login="app")
    quorum = "SELECT count(*) FROM pg_stat_replication WHERE state = 'streaming' AND sync_state = 'quorum'"
    db.until("two synchronous standbys", lambda: db.value(quorum) == 2)

    assert db.value("SELECT pg_is_in_recovery()", at="ro", login="app") is True
    assert [len(kubelet.services.endpoints(f"db-cluster-{name}")) for name in ("rw", "ro", "r")] == [1, 2, 3]
    assert db.value("SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_replication USING (pid)") is True
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        db.connect(login={"username": "app", "password": "a guess"})
    old = db.primary()
    assert old.probe(old.spec["containers"][0], "livenessProbe")
    assert {"patroni_primary", "pgkube_max_connections"} <= set(old.metrics(9187).split())

    writer = Writer(db)
    writer.start()
    try:
        writer.until_more(200)
        old.crash()
        db.until("another primary", lambda: db.primary() not in (None, old))
        writer.until_more(200)
    finally:
        writer.done.set()
        writer.join()
    stored = {n for (n,) in db.rows("SELECT n FROM numbers")}
    assert stored >= set(writer.acknowledged)

    old.revive()
    db.until_everywhere("SELECT count(*) FROM numbers", len(stored))
    assert db.value("SELECT pg_is_in_recovery()", at=old) is True


def test_an_instance_with_old_data_never_leads_and_is_copied_anew_once_its_wal_is_gone(release, kubelet):
    values = {
        "patroni": {"loopWait": 1, "useSlots": False},
        "cluster": {"instances": 2, "postgresql": {"parameters": {"wal_keep_size": "16MB"}}},
    }
    db = release("db", values).apply({}, "--wait").until_ready()
    db.pods()[1].crash()
    db.rows("CREATE TABLE numbers AS SELECT 1 AS n")
    db.lose_wal(db.archive_current_wal())

    # Installed again over its volumes, Patroni knows nothing of who led. The stale replica is up first.
    db.delete("statefulsets,configmaps")
    db.until("the pods to stop", lambda: not db.pods())
    db.apply()
    former_primary = db.until("pod 0", lambda: kubelet.pod("db-cluster-0"))
    former_primary.crash()
    db.until("the replica to wait", lambda: "waits for the former primary" in kubelet.log("db-cluster-1", "postgres"))
    former_primary.revive()
    db.until_everywhere("SELECT n FROM numbers", 1)
    assert "copied anew" in kubelet.log("db-cluster-0", "agent")
