"""One pod's life: its volumes, its containers as local processes, its probes and its status."""

import base64
import json
import os
import re
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path

from .control_plane import ApiError
from .machine import TOOLS

# What stands in for the image.
SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", str(TOOLS), sys.base_prefix]
SYSTEM.append(os.environ["PGKUBE_TOOLS"])


class NotMountable(Exception):
    """A Secret or one of its keys is not there yet."""


class Pod(threading.Thread):
    def __init__(self, kubelet, manifest, ip):
        super().__init__(daemon=True)
        self.kubelet, self.api, self.ip = kubelet, kubelet.namespace, ip
        self.manifest, self.spec = manifest, manifest["spec"]
        self.name, self.uid = manifest["metadata"]["name"], manifest["metadata"]["uid"]
        self.directory = kubelet.directory / "pods" / self.uid
        self.user = self.spec["securityContext"]["runAsUser"]
        self.ready = False
        self.starts = 0
        self._processes = {}
        self._held = False
        self._lock = threading.Lock()
        self._abandoned = threading.Event()

    def run(self):
        self.api.call(
            "POST",
            f"pods/{self.name}/binding",
            {"metadata": {"name": self.name}, "target": {"kind": "Node", "name": "node"}},
        )
        reported = None
        while not self._abandoned.wait(0.5) and "deletionTimestamp" not in self.manifest["metadata"]:
            with self._lock, suppress(NotMountable):
                for container in self.spec["containers"]:
                    if not self._held and not self._is_running(container["name"]):
                        self._start(container)
            self.ready = all(map(self._is_ready, self.spec["containers"]))
            if self.ready != reported:
                self._report()
                reported = self.ready
        self.ready = False
        self._terminate()

    def crash(self):
        """Kills every process of the pod at once, and keeps it down until `revive`."""
        with self._lock:
            self._held = True
            self._signal(signal.SIGKILL)
            for process in self._processes.values():
                process.wait()
            self.ready = False

    def revive(self):
        self._held = False

    def abandon(self):
        self._abandoned.set()
        self.crash()

    def execute(self, container_name, *command):
        """Like `kubectl exec`."""
        container = next(c for c in self.spec["containers"] if c["name"] == container_name)
        return subprocess.run(self._launcher(container, command), capture_output=True, text=True, check=False)

    def metrics(self, port):
        with closing(HTTPConnection(self.ip, port, timeout=30)) as http:
            http.request("GET", "/metrics")
            return http.getresponse().read().decode()

    def probe(self, container, kind):
        probe = container[kind]
        action = probe.get("httpGet") or probe["tcpSocket"]
        ports = {port["name"]: port["containerPort"] for port in container["ports"]}
        port = ports.get(action["port"], action["port"])
        try:
            if "tcpSocket" in probe:
                socket.create_connection((self.ip, port), 10).close()
                return True
            assert action["scheme"] == "HTTPS"
            unverified = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # as the kubelet's are
            unverified.check_hostname, unverified.verify_mode = False, ssl.CERT_NONE
            with closing(HTTPSConnection(self.ip, port, timeout=10, context=unverified)) as http:
                http.request("GET", action["path"])
                return http.getresponse().status == 200
        except (OSError, HTTPException):
            return False

    def _is_running(self, name):
        return name in self._processes and self._processes[name].poll() is None

    def _is_ready(self, container):
        running = self._is_running(container["name"])
        return running and ("readinessProbe" not in container or self.probe(container, "readinessProbe"))

    def _report(self):
        condition = {"type": "Ready", "status": str(self.ready)}
        condition["lastTransitionTime"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        status = {"phase": "Running", "podIP": self.ip, "conditions": [condition]}
        self.api.call("PATCH", f"pods/{self.name}/status", {"status": status})

    def _terminate(self):
        self._signal(signal.SIGTERM)
        deadline = time.monotonic() + self.spec["terminationGracePeriodSeconds"]
        while any(map(self._is_running, self._processes)) and time.monotonic() < deadline:
            time.sleep(0.2)
        self.crash()
        if not self._abandoned.is_set():
            options = {"gracePeriodSeconds": 0, "preconditions": {"uid": self.uid}}
            with suppress(ApiError):  # it was deleted by force, and another has its name
                self.api.call("DELETE", f"pods/{self.name}", options)

    def _signal(self, number):
        """Signals each container's process 1, which is the child of `unshare`."""
        for process in self._processes.values():
            if process.poll() is not None:
                continue
            with suppress(FileNotFoundError, ProcessLookupError):
                children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
                for child in children.split():
                    os.kill(int(child), number)
                if not children:
                    process.kill()

    def _start(self, container):
        command = self._launcher(container, container["command"] + container.get("args", []))
        log = self.kubelet.directory / "logs" / f"{self.name}.{container['name']}.log"
        with log.open("a") as output:
            self._processes[container["name"]] = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        self.starts += 1

    def _launcher(self, container, command):
        self._directory("root")
        passwd = self.directory / "passwd"
        passwd.write_text(f"postgres:x:{self.user}:{self.user}::/home/postgres:/bin/sh\n")
        mounts = [(path, path, True) for path in SYSTEM if Path(path).exists()]
        mounts += [("/dev", "/dev", False), (str(passwd), "/etc/passwd", True)]
        mounts.append((str(self.kubelet.services.hosts_file), "/etc/hosts", True))
        volumes = {volume["name"]: volume for volume in self.spec["volumes"]}
        for mount in sorted(container["volumeMounts"], key=lambda mount: mount["mountPath"]):
            source = self._volume(volumes[mount["name"]])
            mounts.append((str(source), mount["mountPath"], mount.get("readOnly", False)))
        spec = {
            "root": str(self.directory / "root"),
            "mounts": mounts,
            "uid": self.user,
            "gid": self.spec["securityContext"]["runAsGroup"],
            "command": list(command),
            "env": self._environment(container),
        }
        isolate = ["unshare", "--mount", "--pid", "--ipc", "--fork", "--kill-child"]
        program = [sys.executable, "-I", "-S", Path(__file__).with_name("container.py")]
        return ["setpriv", "--pdeathsig=KILL", *isolate, *program, json.dumps(spec)]

    def _environment(self, container):
        major = re.search(r":pg(\d+)", container["image"])[1]
        programs = [TOOLS / name / "bin" for name in ("python", "pgbouncer", f"pg{major}")]
        env = {
            "PATH": ":".join([*map(str, programs), "/usr/bin", "/bin"]),
            "LC_ALL": "C.UTF-8",
            "KUBERNETES_SERVICE_HOST": "127.0.0.1",
            "KUBERNETES_SERVICE_PORT": "6443",
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_GCE_CHECK": "true",
        }
        fields = {
            "metadata.name": self.name,
            "metadata.namespace": self.api.name,
            "status.podIP": self.ip,
        }
        for variable in container.get("env", []):
            source = variable.get("valueFrom")
            value = fields[source["fieldRef"]["fieldPath"]] if source else variable.get("value", "")
            env[variable["name"]] = value
        return env

    def _directory(self, name):
        path = self.directory / name
        path.mkdir(parents=True, exist_ok=True)
        shutil.chown(path, self.user, self.user)
        return path

    def _volume(self, volume):
        if claim := volume.get("persistentVolumeClaim"):
            return self.kubelet.claims.directory(claim["claimName"], self.user)
        path = self._directory(f"volume-{volume['name']}")
        if "emptyDir" not in volume and not any(path.iterdir()):
            for name, content in self._files(volume).items():
                (path / name).write_bytes(content)
        return path

    def _files(self, volume):
        if config_map := volume.get("configMap"):
            found = self.api.get(f"configmaps/{config_map['name']}")
            if not found:
                raise NotMountable
            return {key: text.encode() for key, text in found["data"].items()}
        if secret := volume.get("secret"):
            data = (self.api.get(f"secrets/{secret['secretName']}") or {}).get("data", {})
            if any(item["key"] not in data for item in secret["items"]):
                raise NotMountable
            return {item["path"]: base64.b64decode(data[item["key"]]) for item in secret["items"]}
        # The admission controller's projected volume. With a real token, the rendered RBAC is tested.
        assert "serviceAccountToken" in volume["projected"]["sources"][0]
        account = self.spec["serviceAccountName"]
        request = self.api.call("POST", f"serviceaccounts/{account}/token", {"spec": {"expirationSeconds": 7200}})
        token = request["status"]["token"].encode()
        return {"token": token, "ca.crt": self.api.control_plane.ca.read_bytes()}
