"""A throwaway PostgreSQL server on loopback, for the tests and the benchmark."""

import importlib.util
import itertools
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

ADMIN, USER = "postgres", "doxa"
STARTING_WAIT = 60
READ_FILES = "EXECUTE ON FUNCTION pg_read_binary_file(text, bigint, bigint)"


def programs():
    """The folder of the server's programs. Debian keeps them off the PATH."""
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    newest = max(debian, key=lambda path: float(path.parts[-3]), default=None)
    found = newest or shutil.which("initdb")
    return Path(found).resolve().parent if found else None


def missing():
    """What must be installed before a server can be started, if anything."""
    if programs() is None:
        return "the PostgreSQL server (Debian's package postgresql)"
    if importlib.util.find_spec("psycopg") is None:
        return "doxa's postgres extra"
    return None


class Server:
    """doxa connects as a role with CREATEROLE, which is not a superuser."""

    def __init__(self, **settings):
        self.settings = settings
        self.password = secrets.token_hex(12)
        self.port = _free_port()
        self._numbers = itertools.count()

    def __enter__(self):
        # Not under pytest's folder, which the server's account may be unable to reach.
        self.folder = Path(tempfile.mkdtemp(prefix="doxa-postgres-"))
        self._process = None
        try:
            self._initialise()
            self.start()
            self.sql(f"CREATE ROLE {USER} LOGIN CREATEROLE PASSWORD '{self.password}'")
            self.sql(f"GRANT pg_checkpoint TO {USER}")
            self.sql(f"GRANT {READ_FILES} TO {USER}", database="template1")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *details):
        self.crash()
        shutil.rmtree(self.folder)

    def start(self):
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            **self.settings,
        }
        options = [f"--{name}={value}" for name, value in settings.items()]
        with (self.folder / "log").open("ab") as log:
            command = [programs() / "postgres", "-D", "data", *options]
            self._process = subprocess.Popen(command, stdout=log, stderr=log, **self._account())
        self._await_connections()

    def crash(self):
        """Stops at once, with no checkpoint, so that the next start must recover."""
        if self._process is not None:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()

    def url(self, database, user=USER):
        return f"postgresql://{user}:{self.password}@127.0.0.1:{self.port}/{database}"

    def connect(self, database="postgres", user=ADMIN):
        import psycopg

        return psycopg.connect(self.url(database, user), autocommit=True)

    def sql(self, statement, database="postgres"):
        """Runs a statement as the superuser, and gives its rows."""
        with self.connect(database) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    @contextmanager
    def database(self, options=""):
        """Gives the name of a new database."""
        name = f"store_{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name} OWNER {USER} {options}")
        try:
            yield name
        finally:
            self.sql(f"DROP DATABASE {name} WITH (FORCE)")

    def _initialise(self):
        (self.folder / "password").write_text(self.password)
        if user := self._account().get("user"):
            shutil.chown(self.folder, user)
            shutil.chown(self.folder / "password", user)
        options = ["--auth=scram-sha-256", "--pwfile=password", f"--username={ADMIN}"]
        options += ["--encoding=UTF8", "--locale=C", "--no-sync"]
        command = [programs() / "initdb", *options, "data"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **self._account())

    def _account(self):
        """PostgreSQL refuses to run as root."""
        if os.geteuid() != 0:
            return {"cwd": self.folder}
        import pwd

        nobody = pwd.getpwnam("nobody")
        ids = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        return {"cwd": self.folder, **ids}

    def _await_connections(self):
        import psycopg

        deadline = time.monotonic() + STARTING_WAIT
        while True:
            try:
                return self.connect().close()
            except psycopg.OperationalError as error:
                if self._process.poll() is not None or time.monotonic() > deadline:
                    log = (self.folder / "log").read_text()
                    raise RuntimeError(f"PostgreSQL did not start:\n{log}") from error
                time.sleep(0.05)


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
