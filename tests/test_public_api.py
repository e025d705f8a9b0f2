"""The public API is a promise: a later release may add to it, and may change nothing in it.

`python tests/test_public_api.py` pins what has been added.
"""

import dataclasses
import enum
import inspect
import re
import subprocess
import sys
from pathlib import Path

import doxa

PINNED = Path(__file__).with_name("public_api.txt")
MANUAL = Path(__file__).parents[1] / "docs" / "api.md"


def surface():
    """One line for each thing that a program could rely on."""
    for name in doxa.__all__:
        yield name
        thing = getattr(doxa, name)
        if inspect.isclass(thing):
            yield from class_surface(name, thing)
        elif inspect.isfunction(thing):
            yield from parameters(name, thing)


def class_surface(name, cls):
    if issubclass(cls, enum.Enum):
        yield from (f"{name}.{member.name} = {member.value}" for member in cls)
    elif issubclass(cls, Exception):
        yield from (f"{name} is a {base.__name__}" for base in cls.__bases__)
    else:
        if dataclasses.is_dataclass(cls):
            fields = (each.name for each in dataclasses.fields(cls))
            yield from (f"{name}.{field}" for field in fields if not field.startswith("_"))
        if cls in BUILT_BY_USERS:
            yield from parameters(name, cls)
        for member_name, member in own_members(cls):
            yield f"{name}.{member_name}"
            if inspect.isfunction(member):
                yield from parameters(f"{name}.{member_name}", member)


BUILT_BY_USERS = (
    doxa.LocalEmbedder,
    doxa.ModelExtractor,
    doxa.OpenAIEmbedder,
    doxa.Policy,
    doxa.Proposal,
    doxa.Retention,
)


def own_members(cls):
    for base in (each for each in cls.__mro__ if each.__module__.startswith("doxa")):
        for name, member in vars(base).items():
            if not name.startswith("_") and (callable(member) or isinstance(member, property)):
                yield name, member


def parameters(name, function):
    listed = [
        each for each in inspect.signature(function).parameters.values() if each.name != "self"
    ]
    for place, each in enumerate(listed):
        where = "keyword" if each.kind is each.KEYWORD_ONLY else f"#{place}"
        default = "" if each.default is each.empty else f" = {each.default!r}"
        yield f"{name}({where} {each.name}{default})"


def test_nothing_public_has_changed_and_all_of_it_is_pinned():
    pinned, now = set(PINNED.read_text().splitlines()), set(surface())

    assert sorted(pinned - now) == [], "this would break programs written against a release"
    assert sorted(now - pinned) == [], "pin these with: python tests/test_public_api.py"


def test_the_manual_names_every_public_name_and_verb():
    words = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", MANUAL.read_text()))))
    verbs = [
        name
        for cls in (doxa.Store, doxa.Memory)
        for name, each in own_members(cls)
        if callable(each)
    ]
    settings = [each.name for each in dataclasses.fields(doxa.Policy)]

    assert [name for name in (*doxa.__all__, *verbs, *settings) if name not in words] == []


def test_checking_a_fact_imports_no_heavy_library(tmp_path):
    with doxa.open(tmp_path / "light") as store:
        store.memory("noor").remember("Noor", "livesIn", "Porto")
    program = (
        "import doxa, sys;"
        "print(doxa.open(sys.argv[1]).memory('noor').check('Noor', 'livesIn', 'Graz').verdict);"
        "print(*sys.modules)"
    )
    command = [sys.executable, "-c", program, tmp_path / "light"]
    verdict, *modules = subprocess.run(
        command, capture_output=True, text=True, check=True
    ).stdout.split()

    assert verdict == "contradiction"
    assert {"faiss", "fastembed", "numpy", "owlrl", "pyshacl", "rdflib"}.isdisjoint(modules)


if __name__ == "__main__":
    kept = PINNED.read_text().splitlines() if PINNED.exists() else []
    PINNED.write_text("\n".join(sorted({*kept, *surface()})) + "\n")
