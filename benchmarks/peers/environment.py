"""Builds a peer's virtual environment once, in a cache folder outside the checkout."""

import os
import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path


def cache_folder() -> Path:
    """`DOXA_PEERS_DIR`, or else a folder in the user's cache."""
    if chosen := os.environ.get("DOXA_PEERS_DIR"):
        return Path(chosen).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "doxa" / "peers"


def python_with(name: str, requirements: Sequence[str]) -> Path:
    """The interpreter of an environment that has the requirements, which pip installs."""
    folder, wanted = cache_folder() / name, "\n".join(requirements)
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    # Written last, so that an interrupted build is begun again.
    stamp = folder / "requirements.txt"
    if python.exists() and stamp.exists() and stamp.read_text() == wanted:
        return python
    print(f"Installing {', '.join(requirements)} in {folder}", file=sys.stderr)
    venv.create(folder, clear=True, with_pip=True)
    install = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    done = subprocess.run([*install, *requirements], capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"pip could not build the environment for {name}:\n{done.stderr}")
    stamp.write_text(wanted)
    return python
