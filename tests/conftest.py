import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

from agentguard.testing import Chat

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent
# Taken before any test runs: no other test may reach a server by accident.
SERVICES = {name: os.environ.get(name) for name in ("OLLAMA_HOST", "AGENTGUARD_MODEL", "AGENTGUARD_TEST_POSTGRES")}
ENCODERS_FOLDER = os.environ.get("AGENTGUARD_ENCODERS")


def need(found, reason):
    """Skips a test whose server or browser is absent, except in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return found


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    # The secret scanner takes seconds to compile its rules, so tests share its cache.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("COLUMNS", "120")  # Output is fitted to the terminal, and pytest's workers report their own.
    monkeypatch.chdir(home)
    for name in ("AGENTGUARD_WORKSPACE", "AGENTGUARD_STORE", "AGENTGUARD_ENCODERS", *SERVICES):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def chat(tmp_path):
    return Chat(tmp_path, live=True)


@pytest.fixture
def cli(tmp_path, capsys, monkeypatch):
    """Runs the command in this process, in `tmp_path`. The result has `code`, `out`, `err` and `json`."""
    from agentguard.cli import main

    monkeypatch.chdir(tmp_path)

    class Result:
        def __init__(self, *args):
            capsys.readouterr()
            with pytest.raises(SystemExit) as stop:
                main([str(arg) for arg in args])
            self.code = stop.value.code or 0
            self.out, self.err = capsys.readouterr()

        @property
        def json(self):
            return json.loads(self.out)

    return Result


@pytest.fixture
def process(tmp_path):
    """Runs the command as a real process, in `tmp_path`."""

    def run(*args, **options):
        command = [sys.executable, "-m", "agentguard", *map(str, args)]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=300, **options)

    return run


@pytest.fixture(scope="session")
def data():
    """The public and labelled data, which the project does not ship."""
    path = Path(os.environ.get("AGENTGUARD_DATA", ROOT.parent / "shared" / "data"))
    if not path.is_dir():
        pytest.skip(f"no data at {path}; set AGENTGUARD_DATA")
    return path


@pytest.fixture
def ollama_model(monkeypatch):
    """The name of a model on a real Ollama."""
    need(SERVICES["OLLAMA_HOST"] and SERVICES["AGENTGUARD_MODEL"], "set OLLAMA_HOST and AGENTGUARD_MODEL")
    monkeypatch.setenv("OLLAMA_HOST", SERVICES["OLLAMA_HOST"])
    return SERVICES["AGENTGUARD_MODEL"]


@pytest.fixture(scope="session")
def encoders_folder(tmp_path_factory):
    """A folder with the real English encoder: the one that AGENTGUARD_ENCODERS names, or else a download."""
    need(find_spec("tokenizers"), "install the extra: pip install 'agentguard[semantic]'")
    if ENCODERS_FOLDER:
        return Path(ENCODERS_FOLDER)
    base = tmp_path_factory.getbasetemp()
    hub = (base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base) / "hub"  # The workers share one download.
    program = "from agentguard.semantic.encoders import load_encoder; load_encoder('english')"
    environment = {**os.environ, "HF_HUB_CACHE": str(hub)}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True, timeout=600)
    need(done.returncode == 0, f"the encoder cannot be downloaded: {done.stderr[-300:]}")
    folder = tmp_path_factory.mktemp("encoders")
    (folder / "e5-small-v2").symlink_to(next(hub.glob("*/snapshots/*")))
    return folder


@pytest.fixture
def encoder(encoders_folder, monkeypatch):
    """Lets learned triggers find the real English encoder."""
    monkeypatch.setenv("AGENTGUARD_ENCODERS", str(encoders_folder))


@pytest.fixture
def postgres_url():
    """A new, empty database on a real Postgres."""
    url = need(SERVICES["AGENTGUARD_TEST_POSTGRES"], "set AGENTGUARD_TEST_POSTGRES to a Postgres URL")
    import psycopg

    name = f"test_{os.urandom(6).hex()}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        yield f"{url.rsplit('/', 1)[0]}/{name}"
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def page():
    """A Playwright page in headless Chromium."""
    chromium = need(shutil.which("chromium") or shutil.which("chromium-browser"), "chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        yield browser.new_page()
        browser.close()
