"""Azure Blob Storage and Google Cloud Storage, through their emulators. The other tests use S3."""

import base64
import socket
import subprocess
from contextlib import contextmanager

import pytest
from harness.machine import TOOLS, until

PORT = 9100
ADDRESS = f"http://127.0.0.1:{PORT}"


@contextmanager
def serving(directory, *command, **variables):
    assignments = [f"{name}={value}" for name, value in variables.items()]
    with (directory / "logs/store.log").open("w") as log:
        command = ["setpriv", "--pdeathsig=KILL", "env", *assignments, *command]
        server = subprocess.Popen(command, cwd=directory, stdout=log, stderr=log)
    try:
        until("the emulator", lambda: socket.create_connection(("127.0.0.1", PORT)).close() is None, tolerate=OSError)
        yield
    finally:
        server.kill()
        server.wait()


@pytest.fixture
def azure(kubelet):
    key = base64.b64encode(b"e2e-storage-key").decode()
    options = ["--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent"]
    azurite = [TOOLS / "azurite/node_modules/.bin/azurite-blob", "--blobHost=127.0.0.1", f"--blobPort={PORT}"]
    with serving(kubelet.directory, *azurite, *options, AZURITE_ACCOUNTS=f"acme:{key}"):
        connection = f"DefaultEndpointsProtocol=http;AccountName=acme;AccountKey={key};BlobEndpoint={ADDRESS}/acme"
        settings = {"azure": {"connectionString": connection}}
        yield {"provider": "azure", "providerSettings": settings, "destinationPath": f"{ADDRESS}/acme/vault/pg"}, {}


@pytest.fixture
def google(kubelet):
    options = ["--host=127.0.0.1", f"--port={PORT}", "--in-memory", "--default-bucket=vault"]
    with serving(kubelet.directory, TOOLS / "python/bin/gcp-storage-emulator", "start", *options):
        settings = {"google": {"bucket": "vault", "path": "/pg", "applicationCredentials": "{}"}}
        env = [{"name": "STORAGE_EMULATOR_HOST", "value": ADDRESS}]
        yield {"provider": "google", "providerSettings": settings}, {"env": env}


@pytest.mark.parametrize("provider", ["azure", "google"])
def test_a_backup_and_the_wal_after_it_are_recovered(provider, request, release):
    store, cluster = request.getfixturevalue(provider)
    backups = {"objectStorage": store | {"data": {"immediateCheckpoint": True}}, "scheduledBackups": []}
    db = release("db", {"cluster": cluster, "backups": backups}).apply({}, "--wait").until_ready()
    db.back_up()
    db.rows("CREATE TABLE later AS SELECT 7 AS n", login="app")
    name = db.archive_current_wal()
    listing = f"from agent import barman, plan; print(*barman.archived(plan.load()['archive']['store'], ['{name}']))"
    assert name in db.primary().execute("agent", "python3", "-c", listing).stdout.split()
    db.primary().crash()

    recovery = {"method": "objectStorage", "methodSettings": {"objectStorage": store | {"clusterName": "db-cluster"}}}
    new = release("new", {"cluster": cluster, "mode": "recovery", "recovery": recovery}).apply({}, "--wait")
    assert new.until_ready().value("SELECT n FROM later", login="app") == 7
