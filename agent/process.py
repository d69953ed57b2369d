"""Runs other programs."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping

from .errors import AgentError


def run(*command: str, env: Mapping[str, str] | None = None, stdin: bytes = b"") -> bytes:
    """Returns what the command prints. Its error output goes to the pod's log."""
    result = subprocess.run(
        command, env={**os.environ, **(env or {})}, input=stdin, stdout=subprocess.PIPE, check=False
    )
    if result.returncode != 0:
        raise AgentError(f"{command[0]} exited with status {result.returncode}")
    return result.stdout


def exit_on_sigterm() -> None:
    """Process 1 has no default handlers."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
