"""A release as its user sees it: values in, and a database behind Services out."""

import base64
import json
import os
import subprocess
import threading
from contextlib import contextmanager, suppress

import psycopg

from .machine import KUBE, PGKUBE, until

# The shortest lease that Patroni allows, and a server that is light on a shared machine.
DEFAULTS = {
    "target": "statefulset",
    "version": {"postgresql": "17"},
    "patroni": {"ttl": 20, "loopWait": 2, "retryTimeout": 9},
    "cluster": {"instances": 1, "postgresql": {"parameters": {"shared_buffers": "32MB"}}},
}
NOT_YET = (psycopg.Error, KeyError)


def merged(base, patch):
    """A JSON merge patch."""
    if not isinstance(patch, dict):
        return patch
    base = base if isinstance(base, dict) else {}
    result = base | {key: merged(base.get(key), value) for key, value in patch.items()}
    return {key: value for key, value in result.items() if value is not None}


class Release:
    def __init__(self, kubelet, name, values):
        self.kubelet, self.api, self.name = kubelet, kubelet.namespace, name
        self.cluster = f"{name}-cluster"
        self.values = merged(DEFAULTS, values)

    def pgkube(self, command, *options):
        file = self.kubelet.directory / f"{self.name}.yaml"
        file.write_text(json.dumps(self.values))
        return self._run(PGKUBE, command, self.name, "-n", self.api.name, "-f", file, *options)

    def apply(self, change=None, *options):
        self.values = merged(self.values, change or {})
        result = self.pgkube("apply", "--timeout", "5m", *options)
        assert result.returncode == 0, result.stdout + result.stderr
        return self

    def apply_with_kubectl(self, change=None, *options):
        self.values = merged(self.values, change or {})
        rendered = self.pgkube("render")
        assert rendered.returncode == 0, rendered.stderr
        result = self._run(KUBE / "kubectl", "apply", *options, "-f", "-", stdin=rendered.stdout)
        assert result.returncode == 0, result.stderr
        assert "Warning" not in result.stderr, result.stderr
        return self

    def delete(self, resources):
        selector = f"--selector=pgkube.dev/release={self.name}"
        result = self._run(KUBE / "kubectl", "delete", resources, selector, "--namespace", self.api.name)
        assert result.returncode == 0, result.stderr

    def back_up(self):
        result = self.primary().execute("agent", "python3", "-m", "agent", "backup")
        assert result.returncode == 0, result.stderr

    def until_ready(self):
        def ready():
            ready_pods = sum(pod.ready for pod in self.pods())
            return ready_pods == self.values["cluster"]["instances"] and self.primary()

        self.until(f"{self.name} to be ready", ready)
        return self

    def until(self, what, probe):
        return until(what, probe, tolerate=NOT_YET)

    def pods(self):
        def is_instance(pod):
            return pod.manifest["metadata"]["labels"].get("pgkube.dev/cluster") == self.cluster

        return [pod for pod in self.kubelet.pods() if is_instance(pod)]

    def primary(self):
        return next(iter(self.kubelet.services.endpoints(f"{self.cluster}-rw")), None)

    def secret(self, suffix):
        data = self.api.get(f"secrets/{self.cluster}-{suffix}").get("data", {})
        return {key: base64.b64decode(value).decode() for key, value in data.items()}

    def connect(self, at="rw", login="superuser", **parameters):
        """Connects through a Service or to a pod, and verifies the server's certificate."""
        authority = self.kubelet.directory / f"{self.name}-ca.crt"
        if not authority.exists():
            authority.write_text(self.secret("ca")["ca.crt"])
        if isinstance(at, str):
            host = f"{self.cluster}-{at}"
            place = {"host": host, "hostaddr": self.kubelet.services.addresses[host]}
        else:
            place = {"host": at.ip}
        secret = self.secret(login) if isinstance(login, str) else login
        defaults = {"dbname": "app", "sslmode": "verify-full", "sslrootcert": authority}
        return psycopg.connect(
            user=secret["username"],
            password=secret["password"],
            connect_timeout=20,
            autocommit=True,
            **(defaults | place | parameters),
        )

    def rows(self, sql, **connection):
        with self.connect(**connection) as session:
            cursor = session.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def value(self, sql, **connection):
        return self.rows(sql, **connection)[0][0]

    def everywhere(self, sql):
        return [self.value(sql, at=pod) for pod in self.pods()]

    def until_everywhere(self, sql, expected):
        wanted = [expected] * self.values["cluster"]["instances"]
        self.until(f"{sql} to give {expected} everywhere", lambda: self.everywhere(sql) == wanted)

    def archive_current_wal(self):
        name = self.value("SELECT pg_walfile_name(pg_switch_wal())")
        archived = "SELECT coalesce(last_archived_wal, '') FROM pg_stat_archiver"
        self.until(f"{name} to be archived", lambda: self.value(archived) >= name)
        return name

    def lose_wal(self, name):
        """Writes WAL until the primary has removed this file."""

        def is_gone():
            self.rows("SELECT txid_current(); SELECT pg_switch_wal(); CHECKPOINT")
            return not self.rows(f"SELECT 1 FROM pg_ls_waldir() WHERE name = '{name}'")

        self.until(f"{name} to be removed", is_gone)

    def expire_lock(self):
        """Saves the wait for the `ttl` of a leader that has crashed."""
        self.api.call("PATCH", f"configmaps/{self.cluster}-leader", {"metadata": {"annotations": {"leader": None}}})

    def connection(self, user="postgres", password=None):
        """The values with which another release connects to this one."""
        return {
            "connectionParameters": {
                "host": f"{self.cluster}-rw",
                "user": user,
                "sslMode": "verify-full",
                "database": "postgres",
            },
            "auth": "password",
            "authDetails": {"password": password or self.secret("superuser")["password"]},
            "secretRefs": {"sslRootCert": {"name": f"{self.cluster}-ca", "key": "ca.crt"}},
        }

    @contextmanager
    def watching(self, probe):
        """Collects every answer that `probe(pod)` gets from any instance, ready or not."""
        answers, done = [], threading.Event()

        def watch():
            while not done.wait(0.2):
                for pod in self.pods():
                    with suppress(psycopg.OperationalError, KeyError):
                        answers.append(probe(pod))

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield answers
        finally:
            done.set()
            watcher.join()

    def _run(self, *command, stdin=None):
        env = {"KUBECONFIG": str(self.api.control_plane.kubeconfig), "PATH": os.environ["PATH"]}
        env["HOME"] = str(self.kubelet.directory)
        return subprocess.run(command, input=stdin, env=env, capture_output=True, text=True, check=False)
