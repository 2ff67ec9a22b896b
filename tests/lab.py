"""Real JupyterLab, in headless Chromium."""

import contextlib
import json
import secrets
import shutil
import subprocess
import sys

import nbformat
import pytest

from harness import TIMEOUT, environment_with, wait_until

SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}


@contextlib.contextmanager
def lab_server(folder, theme="JupyterLab Light"):
    """Serves `folder` on a free port. Gives a function from a notebook's name to its address."""
    own = folder / ".jupyter"
    for name, settings in {**SETTINGS, "apputils-extension/themes": {"theme": theme}}.items():
        path = own / f"lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    token = secrets.token_hex(16)
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    command += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly", "--LabApp.news_url="]
    environment = environment_with(
        {"JUPYTER_TOKEN": token, **{f"JUPYTER_{kind}_DIR": own for kind in ("CONFIG", "DATA", "RUNTIME")}}
    )
    with (own / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        record = own / f"jpserver-{server.pid}.json"
        wait_until(lambda: server.poll() is not None or (record.exists() and record.stat().st_size), TIMEOUT)
        assert server.poll() is None, (own / "log").read_text()
        address = json.loads(record.read_text())["url"]
        yield lambda name: f"{address}lab/tree/{name}?token={token}"
    finally:
        server.terminate()
        server.wait(TIMEOUT)


@contextlib.contextmanager
def browser_page(**options):
    playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright")
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium, which scripts/setup --dev installs on Debian")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(**options)
        page.set_default_timeout(TIMEOUT * 1000)
        yield page
        browser.close()


def write_notebook(path, cells):
    kernelspec = {"name": "warpbook", "display_name": "Warpbook", "language": "cuda"}
    code = [nbformat.v4.new_code_cell(cell) for cell in cells]
    nbformat.write(nbformat.v4.new_notebook(cells=code, metadata={"kernelspec": kernelspec}), path)


def command(page, name):
    """Runs one of JupyterLab's commands to its end."""
    page.evaluate("async name => { await window.jupyterapp.commands.execute(name) }", name)


def open_notebook(page, address):
    page.goto(address)
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'")
    page.locator("#jupyterlab-splash").wait_for(state="detached")


def drag(page, slider, fraction):
    """Drags a slider's handle with the mouse, to a fraction of its track."""
    slider.locator(".noUi-handle").hover()
    track = slider.locator(".noUi-base").bounding_box()
    page.mouse.down()
    page.mouse.move(track["x"] + fraction * track["width"], track["y"] + track["height"] / 2, steps=8)
    page.mouse.up()
