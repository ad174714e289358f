"""A real Superset of its own on localhost, and its API."""

import os
import secrets
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import requests

PROGRAMS = Path(sys.executable).parent
START_SECONDS = 120


class Superset:
    def __init__(self, address: str, password: str) -> None:
        self.address, self.password, self._http = address, password, requests.Session()
        self._http.trust_env = False

    def log_in(self) -> None:
        login = {"username": "admin", "password": self.password, "provider": "db"}
        self._http.headers["Authorization"] = (
            "Bearer " + self.call("POST", "security/login", json=login)["access_token"]
        )
        self._http.headers["X-CSRFToken"] = self.call("GET", "security/csrf_token/")["result"]

    def call(self, method: str, path: str, **request: Any) -> Any:
        reply = self._http.request(method, f"{self.address}/api/v1/{path}", timeout=START_SECONDS, **request)
        if not reply.ok:
            raise SystemExit(f"{method} {path}: {reply.status_code} {reply.text[:1000]}")
        return reply.json()


@contextmanager
def running(home: Path) -> Iterator[Superset]:
    password = secrets.token_urlsafe(9)
    environment = os.environ | {
        "SUPERSET_HOME": str(home),
        "SUPERSET_SECRET_KEY": secrets.token_urlsafe(),
        "SCARF_ANALYTICS": "false",
    }
    admin = f"--username admin --password={password} --firstname admin --lastname admin --email admin@localhost"
    for step in ["db upgrade", f"fab create-admin {admin}", "init"]:
        done = subprocess.run([PROGRAMS / "superset", *step.split()], env=environment, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(done.stderr)
    with socket.create_server(("127.0.0.1", 0)) as listening, (home / "server.log").open("w") as log:
        words = ["--bind", f"fd://{listening.fileno()}", "--threads", "4", "superset.app:create_app()"]
        server = subprocess.Popen(
            [PROGRAMS / "gunicorn", *words], env=environment, stdout=log, stderr=log, pass_fds=[listening.fileno()]
        )
        try:
            # The socket already listens, so the first request waits until the server answers.
            superset = Superset(f"http://127.0.0.1:{listening.getsockname()[1]}", password)
            superset.log_in()
            yield superset
        finally:
            server.terminate()
            server.wait()
