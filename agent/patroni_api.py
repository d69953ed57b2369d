"""Patroni's REST API, on this pod and on the other members."""

import base64
import json
import ssl
from http import HTTPStatus
from http.client import HTTPSConnection
from typing import Any, TypedDict, cast

from . import paths, pod
from .errors import AgentError
from .patroni_config import API_PORT, API_USER, api_password


class Change(TypedDict):
    old_value: str
    new_value: str


class Member(TypedDict, total=False):
    name: str
    host: str
    role: str
    state: str
    pending_restart_reason: dict[str, Change]


def members() -> list[Member]:
    return cast("list[Member]", json.loads(_call(pod.ip(), "GET", "/cluster")[1])["members"])


def status(host: str) -> dict[str, Any]:
    """What a member says of itself now. `members` can be a loop behind, or outlive a crash."""
    return cast("dict[str, Any]", json.loads(_call(host, "GET", "/patroni")[1]))


def metrics() -> bytes:
    return _call(pod.ip(), "GET", "/metrics")[1]


def running_status() -> dict[str, Any]:
    """This member's status, or nothing unless PostgreSQL runs."""
    return _confirms("/health")


def is_primary() -> bool:
    """Patroni's `/primary` confirms the lock alone, which a member also holds while it starts or is promoted."""
    answer = _confirms("/primary")
    return answer.get("role") == "primary" and answer["state"] == "running"


def is_leader() -> bool:
    """The primary, or the member of a standby cluster that follows the source."""
    return bool(_confirms("/leader"))


def post(host: str, path: str, body: dict[str, Any]) -> None:
    code, content = _call(host, "POST", path, json.dumps(body), timeout=600)
    if code >= HTTPStatus.MULTIPLE_CHOICES:
        raise AgentError(f"Patroni on {host} refused {path}: {content.decode()}")


def _confirms(path: str) -> dict[str, Any]:
    """This member's status if it passes the check, else nothing."""
    try:
        code, content = _call(pod.ip(), "GET", path)
    except AgentError:
        return {}
    return cast("dict[str, Any]", json.loads(content)) if code == HTTPStatus.OK else {}


def _call(host: str, method: str, path: str, body: str | None = None, timeout: int = 15) -> tuple[int, bytes]:
    context = ssl.create_default_context(cafile=paths.SERVER_AUTHORITIES)
    login = base64.b64encode(f"{API_USER}:{api_password()}".encode()).decode()
    connection = HTTPSConnection(host, API_PORT, timeout=timeout, context=context)
    try:
        connection.request(method, path, body, {"Authorization": f"Basic {login}"})
        response = connection.getresponse()
        return response.status, response.read()
    except OSError as error:
        raise AgentError(f"cannot reach Patroni on {host}: {error}") from error
    finally:
        connection.close()
