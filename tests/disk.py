"""A store's files as an outsider sees them. Another process opens them, to spare our locks."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

_SCAN = """
import json, pathlib, sys, unicodedata
fold = lambda text: unicodedata.normalize("NFKC", text).casefold()
files = [path for path in pathlib.Path(sys.argv[1]).rglob("*") if path.is_file()]
text = fold("".join(path.name + path.read_bytes().decode(errors="replace") for path in files))
print(json.dumps([word for word in json.loads(sys.argv[2]) if fold(word) in text]))
"""


def python(script, *arguments):
    """Runs a script to its end, and gives what it printed."""
    command = [sys.executable, "-c", script, *map(str, arguments)]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
    return run.stdout


def start(script, *arguments):
    command = [sys.executable, "-u", "-c", script, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def on_disk(folder, *words):
    """Those of the words that are in any file of a folder, in any case."""
    return json.loads(python(_SCAN, folder, json.dumps(words)))


def database(folder):
    (path,) = folder.glob("*.sqlite")
    return path


def tamper(folder, sql):
    with closing(sqlite3.connect(database(folder))) as db:
        db.executescript(sql)
