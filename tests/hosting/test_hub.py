"""deploy/hub serves two learners on loopback.

It makes real accounts, in a copy of /etc, and a /home and /srv of its own, which only its processes see.
"""

import contextlib
import json
import re
import shutil
import socket
import subprocess
import time

import psutil
import pytest
import requests
import websocket
from jupyter_client.session import Session

from harness import ROOT, TIMEOUT, environment_with, run_command

from .environments import LESSON, SLOW_SECONDS, code_cells, with_own_mounts

LEARNERS = ("first", "second")
OWN_MACHINE = 'cp -a /etc "$1"; for each in etc home srv; do mount --bind "$1/$each" "/$each"; done; shift; exec "$@"'


def free_addresses(count):
    with contextlib.ExitStack() as held:
        ports = [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]
    return [f"http://127.0.0.1:{port}" for port in ports]


def browser():
    session = requests.Session()
    session.trust_env = False
    return session


def wait_for_page(session, url, is_alive=lambda: True):
    deadline = time.monotonic() + SLOW_SECONDS
    while time.monotonic() < deadline and is_alive():
        with contextlib.suppress(requests.ConnectionError):
            page = session.get(url, timeout=TIMEOUT)
            if page.ok and page.url == url:
                return True
        time.sleep(0.5)
    return False


@pytest.fixture(scope="module")
def hub(wheel, tmp_path_factory):
    """Its address, and the folder that holds its /home and /srv."""
    if not shutil.which("configurable-http-proxy"):
        pytest.skip("needs configurable-http-proxy, which scripts/setup --dev installs on Debian and Ubuntu")
    folder = tmp_path_factory.mktemp("hub")
    for name in ("home", "srv"):
        (folder / name).mkdir()
    # The checkout may lie in the /home that is about to be covered.
    for name in ("deploy", "scripts"):
        shutil.copytree(ROOT / name, folder / name)
    url, inner, proxy = free_addresses(3)
    command = [folder / "deploy/hub", "--wheel", shutil.copy(wheel, folder), *LEARNERS, "--"]
    command += [f"--JupyterHub.hub_bind_url={inner}", f"--ConfigurableHTTPProxy.api_url={proxy}"]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            with_own_mounts(OWN_MACHINE, folder, *command),
            stdout=log,
            stderr=log,
            env=environment_with({"HUB_URL": url, "WARPBOOK_CELL_SECONDS": 321}),
        )
    try:
        assert wait_for_page(browser(), f"{url}/hub/login", lambda: process.poll() is None)
        yield url, folder
    finally:
        print((folder / "log").read_text()[-8000:])
        started = psutil.Process(process.pid).children(recursive=True) if process.poll() is None else []
        process.terminate()
        process.wait(TIMEOUT)
        for left in psutil.wait_procs(started, timeout=10)[1]:
            left.kill()


def log_in(url, name, password):
    session = browser()
    session.get(f"{url}/hub/login")
    form = {"username": name, "password": password, "_xsrf": session.cookies["_xsrf"]}
    return session, session.post(f"{url}/hub/login", data=form)


class Learner:
    """Logs in, and talks to a kernel as JupyterLab does."""

    def __init__(self, url, name, password):
        self.session, page = log_in(url, name, password)
        assert page.ok
        self.server = f"{url}/user/{name}"
        assert wait_for_page(self.session, f"{self.server}/lab")
        self.session.headers["X-XSRFToken"] = self.session.cookies.get("_xsrf", path=f"/user/{name}/")
        kernel = self.session.post(f"{self.server}/api/kernels", json={"name": "warpbook", "path": "lessons"}).json()
        self.channels = f"{self.server}/api/kernels/{kernel['id']}/channels"
        self.socket = self.connect(self.channels)

    def connect(self, url):
        headers = self.session.prepare_request(requests.Request("GET", url)).headers
        chosen = {name: headers[name] for name in ("Cookie", "X-XSRFToken") if name in headers}
        return websocket.create_connection(
            url.replace("http", "ws", 1), TIMEOUT, header=chosen, redirect_limit=0, http_no_proxy=["*"]
        )

    def run(self, code):
        """What the cell printed, and its errors."""
        request = Session().msg("execute_request", {"code": code, "silent": False, "stop_on_error": False})
        self.socket.send(json.dumps({**request, "channel": "shell"}, default=lambda date: date.isoformat()))
        printed, errors = "", []
        while True:
            message = json.loads(self.socket.recv())
            content = message["content"] if message["parent_header"].get("msg_id") == request["msg_id"] else {}
            printed += content.get("text", "")
            errors += content.get("traceback", [])
            if content.get("execution_state") == "idle":
                return printed, errors


@pytest.fixture(scope="module")
def learners(hub):
    url, folder = hub
    passwords = dict(map(str.split, (folder / "srv/warpbook/state/passwords").read_text().splitlines()))
    return [Learner(url, name, passwords[name]) for name in LEARNERS]


def test_each_learner_runs_a_lesson_in_their_own_account(learners):
    for name, learner in zip(LEARNERS, learners, strict=True):
        lesson = learner.session.get(f"{learner.server}/api/contents/lessons/{LESSON}").json()["content"]
        printed, errors = zip(*map(learner.run, code_cells(lesson)), strict=True)
        assert not any(errors) and "Hello" in "".join(printed)
        assert learner.run("!echo $(id -un) $WARPBOOK_CELL_SECONDS $WARPBOOK_DEVICE_MEMORY")[0] == f"{name} 321 1G\n"


def test_a_wrong_password_is_refused(hub):
    assert log_in(hub[0], "first", "not the password")[1].status_code == 403


def test_one_learner_cannot_reach_the_others_server(learners):
    for visitor, owner in (learners, reversed(learners)):
        for path in ("lab", "api/contents/lessons", "api/kernels"):
            assert owner.session.get(f"{owner.server}/{path}").status_code == 200
            assert visitor.session.get(f"{owner.server}/{path}").status_code in (403, 404)
        with pytest.raises(websocket.WebSocketBadStatusException, match="403"):
            visitor.connect(owner.channels)


def test_nor_the_others_files_nor_the_hubs(learners, hub):
    first, second = learners
    scratch = second.run("6 * 7;\n!find /tmp -maxdepth 1 -name 'warpbook-*' -user second -printf '%p '")[0]
    assert scratch
    printed, _ = first.run(f"!ls /home/second /srv/warpbook/state {scratch} 2>&1")
    assert printed.count("Permission denied") == 2 + len(scratch.split())

    (connection_file,) = (hub[1] / "home/first").rglob("kernel-*.json")
    connection = json.loads(connection_file.read_text())
    assert connection["transport"] == "ipc" and connection["ip"].startswith("/home/first/")
    assert connection["key"] not in (hub[1] / "log").read_text()


@pytest.mark.parametrize(("name", "cause"), [("Two words", "lower-case"), ("root", "has an account here already")])
def test_a_name_that_cannot_be_a_learners_is_refused(name, cause):
    done = run_command(ROOT / "deploy/hub", name)
    assert done.returncode == 1 and re.search(cause, done.stderr.decode())
