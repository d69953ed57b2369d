"""Backups, and the ways back from them."""

from datetime import datetime, timezone

from harness.store import ENDPOINT, KEYS

ROWS = "SELECT array_agg(n ORDER BY n) FROM numbers"


def from_store(store, **recovery):
    settings = {"objectStorage": store.values(clusterName="db-cluster")}
    return {"method": "objectStorage", "methodSettings": settings, **recovery}


def test_a_scheduled_backup_is_recovered_to_a_point_in_time_through_an_outage(release, store, kubelet):
    schedule = {"name": "often", "schedule": "0,30 * * * * *", "immediate": False}
    backups = store.backups(wal={"maxParallel": 2}) | {"scheduledBackups": [schedule]}
    values = {"backups": backups, "cluster": {"postgresql": {"parameters": {"max_connections": "200"}}}}
    db = release("db", values).apply({}, "--wait").until_ready()
    db.until("two scheduled backups", lambda: len(store.completed_backups("db-cluster")) >= 2)
    db.apply({"backups": {"scheduledBackups": [schedule | {"suspend": True}]}}, "--wait")

    db.rows("CREATE TABLE numbers AS SELECT 1 AS n", login="app")
    db.archive_current_wal()
    db.rows("INSERT INTO numbers VALUES (2)")
    late_wal = db.archive_current_wal()
    target = datetime.now(timezone.utc).isoformat()
    db.rows("INSERT INTO numbers VALUES (3)")
    db.archive_current_wal()
    db.primary().crash()

    past = release("past", {"mode": "recovery", "recovery": from_store(store, pitrTarget={"time": target})})
    past.apply({"backups": store.backups()}, "--wait").until_ready()
    assert past.value(ROWS, login="app") == [1, 2]
    assert past.value("SHOW max_connections") == "100"
    past.until("a backup of its own", lambda: store.completed_backups("past-cluster"))
    assert store.keys("past-cluster/wals/00000002.history")
    past.primary().crash()

    # With no target, nothing but the store's word tells PostgreSQL where the WAL ends.
    store.fail_from(late_wal)
    latest = release("latest", {"mode": "recovery", "recovery": from_store(store)}).apply()
    latest.until("the recovery to ask again and again", lambda: store.refused >= 4)
    assert not latest.primary()
    store.recover()
    assert latest.until_ready().value(ROWS) == [1, 2, 3]

    intruder = release("intruder", {"backups": store.backups(serverName="db-cluster")}).apply()
    refusal = "holds the WAL of another cluster"
    intruder.until("the refusal", lambda: refusal in kubelet.log("intruder-cluster-0", "postgres"))
    assert not intruder.primary()


def test_backups_start_without_a_restart_expire_and_outlive_a_reinstall(release, store):
    db = release("db", {}).apply({}, "--wait").until_ready()
    started = db.value("SELECT pg_postmaster_start_time()")
    yearly = {"name": "yearly", "schedule": "@yearly"}
    db.apply({"backups": store.backups() | {"retentionPolicy": "7d", "scheduledBackups": [yearly]}}, "--wait")
    db.until("the first backup", lambda: store.completed_backups("db-cluster"))
    assert db.value("SELECT pg_postmaster_start_time()") == started

    db.back_up()
    # The newer of two old backups is still needed to reach the start of the window.
    _, newer = old = store.completed_backups("db-cluster")
    year = str(datetime.now(timezone.utc).year)
    for key in old:
        aged = store.read(key).replace(f"_time={year}", "_time=2020")
        store.client.put_object(Bucket=store.bucket, Key=key, Body=aged)
    db.back_up()
    kept = store.completed_backups("db-cluster")
    assert kept[0] == newer
    assert len(kept) == 2

    # Uninstalled and installed again over its volume, it knows its data and its archive.
    db.rows("CREATE TABLE numbers AS SELECT 1 AS n")
    db.delete("statefulsets,configmaps")
    db.until("the pod to stop", lambda: not db.pods())
    assert db.apply({}, "--wait").until_ready().value(ROWS) == [1]
    db.archive_current_wal()


# The steps of the operator's recovery job: it replaces the configuration, and leaves all else as barman gives it.
AS_THE_OPERATOR = """
export PGDATA=/tmp/restored PGHOST=/tmp
barman-cloud-restore $1 $2 $PGDATA
cat > $PGDATA/postgresql.conf <<END
listen_addresses = ''
unix_socket_directories = '/tmp'
max_worker_processes = 32
recovery_target_action = promote
restore_command = 'barman-cloud-wal-restore $1 %f %p'
END
echo 'local all all peer' > $PGDATA/pg_hba.conf
touch $PGDATA/recovery.signal
pg_ctl start --timeout=240 --log=/tmp/restored.log
while [ "$(psql -Atc 'SELECT pg_is_in_recovery()')" = t ]; do sleep 0.5; done
psql -d app -Atc "$3" || cat /tmp/restored.log
"""


def test_gaps_in_the_archive_are_closed_and_the_operators_steps_recover_the_present(release, store):
    plain = store.values(data={"immediateCheckpoint": True, "compression": ""})
    backups = {"objectStorage": plain, "scheduledBackups": [{"name": "yearly", "schedule": "@yearly"}]}
    cluster = {"instances": 2, "postgresql": {"parameters": {"wal_keep_size": "64MB"}}}
    db = release("db", {"backups": backups, "cluster": cluster}).apply({}, "--wait").until_ready()
    db.until("the first backup", lambda: store.completed_backups("db-cluster"))

    db.apply({"backups": None}, "--wait", "--allow", "data-loss")
    db.rows("CREATE TABLE numbers AS SELECT 1 AS n")
    db.lose_wal(db.archive_current_wal())
    db.apply({"backups": backups}, "--wait")
    db.until("a backup after the gap", lambda: len(store.completed_backups("db-cluster")) == 2)

    # The primary is lost with WAL that only its replica has.
    old = db.primary()
    [heir] = [pod for pod in db.pods() if pod is not old]
    store.fail_from("wals")
    db.rows("INSERT INTO numbers VALUES (2)")
    db.rows("SELECT pg_switch_wal()")
    db.rows("INSERT INTO numbers VALUES (3)")
    db.until_everywhere(ROWS, [1, 2, 3])
    old.crash()
    store.recover()
    db.expire_lock()
    db.until("the WAL to be archived again", lambda: "archived again" in db.kubelet.log(heir.name, "agent"))
    db.until("the new primary", lambda: db.primary() is heir)
    db.archive_current_wal()
    heir.crash()
    assert len(store.completed_backups("db-cluster")) == 2

    newest = store.completed_backups("db-cluster")[-1].split("/")[-2]
    place = f"--cloud-provider aws-s3 --endpoint-url {ENDPOINT} s3://{store.bucket}/ db-cluster"
    keys = [f"AWS_ACCESS_KEY_ID={KEYS['accessKey']}", f"AWS_SECRET_ACCESS_KEY={KEYS['secretKey']}"]
    restored = heir.execute("postgres", "env", *keys, "sh", "-ec", AS_THE_OPERATOR, "sh", place, newest, ROWS)
    assert restored.stdout.endswith("{1,2,3}\n"), restored


def shape_like_the_operators(pgdata):
    """Its configuration names paths and commands that exist only in its own pods."""
    custom = "logging_collector = on\nlog_directory = '/controller/log'\nwork_mem = 77MB\n"
    (pgdata / "custom.conf").write_text(custom)
    (pgdata / "override.conf").write_text("restore_command = '/controller/manager wal-restore %f %p'\n")
    (pgdata / "postgresql.conf").write_text("include 'custom.conf'\ninclude 'override.conf'\n")
    (pgdata / "postgresql.auto.conf").write_text("work_mem = 78MB\n")
    (pgdata / "postgresql.auto.conf").chmod(0o400)


def test_a_backup_shaped_like_the_operators_and_a_snapshot_both_catch_up_from_the_archive(release, store, kubelet):
    db = release("db", {"backups": store.backups() | {"scheduledBackups": []}}).apply({}, "--wait").until_ready()
    db.rows("CREATE TABLE numbers AS SELECT 1 AS n", login="app")
    shape_like_the_operators(kubelet.claims.directory("pgdata-db-cluster-0") / "pgdata")
    db.back_up()
    pod = db.primary()
    pod.crash()
    kubelet.claims.snapshot("pgdata-db-cluster-0", "nightly")
    pod.revive()
    db.until("the primary", lambda: db.value("SELECT NOT pg_is_in_recovery()"))
    db.rows("INSERT INTO numbers VALUES (2)")
    db.archive_current_wal()
    db.primary().crash()

    from_snapshot = from_store(store, method="volumeSnapshot")
    from_snapshot["methodSettings"]["volumeSnapshot"] = {"storageSnapshotName": "nightly"}
    for name, recovery in (("restored", from_store(store)), ("thawed", from_snapshot)):
        new = release(name, {"mode": "recovery", "recovery": recovery})
        new.apply({}, "--wait", "--skip-preflight").until_ready()
        assert (new.value(ROWS, login="app"), new.value("SHOW work_mem")) == ([1, 2], "4MB")
        new.primary().crash()


def test_a_release_starts_from_a_base_backup_or_from_a_snapshot(release, kubelet):
    db = release("db", {"version": {"postgresql": "18"}}).apply({}, "--wait").until_ready()
    db.rows("CREATE TABLE numbers AS SELECT 1 AS n", login="app")
    db.apply({"cluster": {"postgresql": {"pg_hba": ["hostssl replication postgres all scram-sha-256"]}}}, "--wait")
    recovering = {"mode": "recovery", "version": {"postgresql": "18"}}

    recovery = {"method": "pgBasebackup", "methodSettings": {"pgBasebackup": db.connection()}}
    copy = release("copy", recovering | {"recovery": recovery}).apply({}, "--wait").until_ready()
    copy.rows("INSERT INTO numbers VALUES (2)", login="app")
    assert (db.value(ROWS), copy.value(ROWS)) == ([1], [1, 2])

    db.primary().crash()
    copy.primary().crash()
    kubelet.claims.snapshot("pgdata-copy-cluster-0", "nightly")
    recovery = {"method": "volumeSnapshot", "methodSettings": {"volumeSnapshot": {"storageSnapshotName": "nightly"}}}
    thawed = release("thawed", recovering | {"recovery": recovery, "cluster": {"instances": 2}})
    thawed.apply({}, "--wait", "--skip-preflight").until_ready().rows("INSERT INTO numbers VALUES (3)", login="app")
    thawed.until_everywhere(ROWS, [1, 2, 3])
