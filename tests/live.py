"""Real DupPay processes on a scratch installation, for tests that need a server, worker or broker."""

import os
import re
import secrets
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg
from django.core.files import locks

PATIENCE = 300  # seconds; generous, since it only bounds a failure
TEMPLATE_FOLDER = "DUPPAY_TEST_TEMPLATE"  # set by conftest.py, for all the workers of one test run


def wait_for(condition, what, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


class Installation:
    """A data folder, and its own database and queue where DATABASE_URL and CELERY_BROKER_URL are set."""

    def __init__(self, folder, **variables):
        self.folder = folder
        self.name = f"duppay_live_{secrets.token_hex(4)}"
        self.processes = []
        self.env = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        self.env |= {"DUPPAY_DATA_DIR": str(folder / "data"), "DUPPAY_QUEUE": self.name, **variables}
        self.server_url = self.env.get("DATABASE_URL")
        if self.server_url:
            self.on_database_server(f"CREATE DATABASE {self.name}")
            self.env["DATABASE_URL"] = urlsplit(self.server_url)._replace(path=f"/{self.name}").geturl()
        folder.mkdir(exist_ok=True)

    def migrated(self):
        """Start from a copy of a database that is migrated once a run: migrating outlasts most tests."""
        folder = Path(os.environ[TEMPLATE_FOLDER])
        with (folder / "lock").open("w") as lock:
            locks.lock(lock, locks.LOCK_EX)
            if not (folder / "name").exists():
                template = Installation(folder)
                template.run("migrate")
                (folder / "name").write_text(template.name)
            if self.server_url:
                self.on_database_server(f"DROP DATABASE {self.name}")
                self.on_database_server(
                    f"CREATE DATABASE {self.name} TEMPLATE {(folder / 'name').read_text()}"
                )
            else:
                (self.folder / "data").mkdir(mode=0o700)
                for file in folder.glob("data/duppay.sqlite3*"):
                    shutil.copy(file, self.folder / "data")
        return self

    def on_database_server(self, statement):
        with psycopg.connect(self.server_url, autocommit=True) as connection:
            connection.execute(statement)

    def run(self, *arguments, check=True):
        """Run `duppay ARGUMENTS` to its end."""
        command = [sys.executable, "-m", "duppay_site", *map(str, arguments)]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=PATIENCE)
        assert not check or done.returncode == 0, (done.returncode, done.stderr)
        return done

    def python(self, code):
        """Run code with Django set up on this installation, and return what it prints."""
        return self.run("shell", "--no-imports", "--command", code).stdout.strip()

    def connect(self):
        if self.server_url:
            return psycopg.connect(self.env["DATABASE_URL"])
        return sqlite3.connect(self.folder / "data" / "duppay.sqlite3", timeout=PATIENCE)

    def query(self, statement):
        """Rows straight from the database, whatever state the processes are in."""
        with closing(self.connect()) as connection:
            return connection.execute(statement).fetchall()

    def execute(self, statement):
        with closing(self.connect()) as connection:
            connection.execute(statement)
            connection.commit()

    def add_manager(self, slug):
        """Create an organisation, and return its manager's API token."""
        done = self.run("add_user", f"manager.{slug}", "--organisation", slug, "--role", "manager", "--token")
        return done.stdout.split()[-1]

    def start(self, *arguments, module="duppay_site", **variables):
        """Start `duppay ARGUMENTS` in a process group of its own. Its output goes to `process.log`."""
        log = self.folder / f"{arguments[0]}-{len(self.processes)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", module, *arguments],
                env=self.env | variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        process.log = log
        self.processes.append(process)
        return process

    def serve(self, *arguments, **variables):
        """Start `serve`, and set `url` and, for the demo, `passwords` by user name."""
        process = self.start("serve", "--port", "0", *arguments, **variables)
        wait_for(lambda: "Ctrl-C" in process.log.read_text() or process.poll() is not None, "serve")
        printed = process.log.read_text()
        assert process.poll() is None, printed
        self.url = re.search(r"DupPay is at (\S+)/", printed)[1]
        self.passwords = dict(re.findall(r"(demo-\w+) +(\w+)$", printed, re.MULTILINE))
        return process

    def workers_ready(self, workers):
        checked_in = {name.rpartition(":")[2] for (name,) in self.query("SELECT name FROM reviews_worker")}
        return {str(worker.pid) for worker in workers} <= checked_in

    def api(self, slug, token):
        base = f"{self.url}/api/v1/organisations/{slug}/"
        return httpx.Client(base_url=base, headers={"Authorization": f"Token {token}"}, timeout=PATIENCE)

    @staticmethod
    def kill(process):
        """As a power cut would: the process and all that it started."""
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def close(self):
        for process in self.processes:
            self.kill(process)
        if self.server_url:
            self.on_database_server(f"DROP DATABASE {self.name} WITH (FORCE)")


def drop_template(folder):
    if (server := os.environ.get("DATABASE_URL")) and (folder / "name").exists():
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {(folder / 'name').read_text()} WITH (FORCE)")
    shutil.rmtree(folder)
