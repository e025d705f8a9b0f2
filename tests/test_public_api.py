"""The public API is a promise: a later release may add to it, and may change nothing in it.

`python tests/test_public_api.py` pins what has been added.
"""

import dataclasses
import enum
import inspect
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import doxa
from doxa.cli.app import command
from doxa.cli.call import Common
from doxa.server.app import create_app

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
    yield from command_surface("doxa", command())
    yield from http_surface()


def command_surface(name, verb):
    arguments = [each for each in verb.params if each.param_type_name == "argument"]
    own = (e for e in verb.params if name == "doxa" or e.name not in Common._fields)
    options = (flag for each in own for flag in (*each.opts, *each.secondary_opts))
    yield from (f"$ {name} #{place} {each.name}" for place, each in enumerate(arguments))
    yield from (f"$ {name} {flag}" for flag in options if flag.startswith("-"))
    for word, inner in getattr(verb, "commands", {}).items():
        yield from command_surface(f"{name} {word}", inner)


def http_surface():
    with tempfile.TemporaryDirectory() as folder, doxa.open(folder) as store:
        described = create_app(store).openapi()
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            yield (route := f"{method.upper()} {path}")
            yield from (f"{route} ?{each['name']}" for each in operation.get("parameters", ()))
    for name, schema in described["components"]["schemas"].items():
        yield from (f"JSON {name}.{field}" for field in schema.get("properties", ()))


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


DECIDING_BELIEFS = ("trust_floor", "authorities", "default_authority")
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
        tunable = name == "Policy" and each.name not in DECIDING_BELIEFS
        yield f"{name}({where} {each.name}{' = ...' if tunable else default})"


def test_nothing_public_has_changed_and_all_of_it_is_pinned():
    pinned, now = set(PINNED.read_text().splitlines()), set(surface())

    assert sorted(pinned - now) == [], "this would break programs written against a release"
    assert sorted(now - pinned) == [], "pin these with: python tests/test_public_api.py"


def test_the_manual_names_every_public_name_and_verb():
    prose = re.sub(r"```.*?```", "", MANUAL.read_text(), flags=re.DOTALL)
    words = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", prose))))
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
    heavy = "charset_normalizer faiss httpx2 ijson networkx numpy onnxruntime owlrl pyshacl rdflib"
    assert set(heavy.split()).isdisjoint(modules)


if __name__ == "__main__":
    kept = PINNED.read_text().splitlines() if PINNED.exists() else []
    PINNED.write_text("\n".join(sorted({*kept, *surface()})) + "\n")
