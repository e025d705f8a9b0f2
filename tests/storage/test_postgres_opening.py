"""URLs, passwords, and databases that cannot be used."""

import logging
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import doxa


def all_that_is_said(error):
    said = ""
    while error is not None:
        said += f"{error!r} {vars(error)}"
        error = error.__cause__ or error.__context__
    return said


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://doxa:hunter2@{server}/postgres", "password authentication failed"),
        ("POSTGRES://doxa@{server}/postgres?password=hunter2", "password authentication failed"),
        ("postgresql://doxa:a@hunter2@{server}/postgres", "%40"),
        ("postgresql://doxa:a/hunter2@{server}/postgres", "%2F"),
        ("postgresql://doxa:hunter2%zz@{server}/postgres", "cannot be read"),
        ("postgresql://doxa:hunter2%ff@{server}/postgres", "cannot be read"),
        ("postgresql://doxa@{server}/postgres?password=a&hunter2", "cannot be read"),
        ("postgresql://doxa:hunter2@{server}/postgres?colour=red", "cannot be read"),
        ("postgresql://doxa:hunter2@{server}/postgres?pool_size=0", "pool_size"),
        ("postgresql+psycopg://doxa:hunter2@{server}/postgres", "postgresql:// URL"),
        ("mysql://doxa:hunter2@{server}/postgres", "postgresql:// URL"),
    ],
)
def test_an_error_names_the_cause_and_never_the_password(postgres, caplog, url, cause):
    caplog.set_level(logging.DEBUG, "psycopg")
    with pytest.raises(doxa.DoxaError, match=cause) as raised:
        doxa.open(url.format(server=f"127.0.0.1:{postgres.port}"))
    assert "hunter2" not in all_that_is_said(raised.value) + caplog.text


def test_a_server_that_is_down_is_named(postgres):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        server = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(doxa.StorageError, match=f"postgresql://{server}/memory") as raised:
            doxa.open(f"postgresql://doxa:hunter2@{server}/memory")
    assert "hunter2" not in all_that_is_said(raised.value)


def test_an_open_store_shows_no_password(postgres, postgres_url):
    with doxa.open(f"{postgres_url}?pool_size=2&application_name=agents") as store:
        backend = store._context.backend
        shown = repr((store, store._context, vars(backend), vars(backend._pool)))
    assert postgres.password not in shown
    with pytest.raises(doxa.UsageError, match="closed"):
        store.tenants()


def test_a_url_is_never_made_into_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(doxa.InputError, match="must be a path") as raised:
        doxa.open(Path("postgresql://doxa:hunter2@127.0.0.1/memory"))
    assert "hunter2" not in str(raised.value)
    assert list(tmp_path.iterdir()) == []


def test_without_the_extra_the_error_says_what_to_install():
    script = "import sys, doxa; sys.modules['psycopg'] = None; doxa.open('postgresql://')"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "StorageError" in run.stderr
    assert "pip install 'PATH[postgres]'" in run.stderr


def test_a_role_without_createrole_is_told_so(postgres):
    postgres.sql(f"CREATE ROLE plain LOGIN PASSWORD '{postgres.password}'")
    with postgres.database() as name:
        postgres.sql(f"GRANT CREATE ON DATABASE {name} TO plain")
        with pytest.raises(doxa.StorageError, match="CREATEROLE"):
            doxa.open(postgres.url(name, "plain"))


def test_a_database_that_is_not_utf8_is_refused(postgres):
    with (
        postgres.database("ENCODING LATIN1 TEMPLATE template0") as name,
        pytest.raises(doxa.FormatError, match="UTF8"),
    ):
        doxa.open(postgres.url(name))


def test_someone_elses_schema_is_left_alone(postgres):
    with postgres.database() as name:
        postgres.sql("CREATE SCHEMA doxa AUTHORIZATION doxa", name)
        with pytest.raises(doxa.FormatError, match="not a doxa store"):
            doxa.open(postgres.url(name))
