"""No tenant's data reaches another."""

import os
import random
import re

import pytest

import doxa
from disk import python

TENANTS = ("noor", "Noor", "noor ")
CROWD = int(os.environ.get("DOXA_TENANTS", "100"))


def verbs(store, tenant, word, id, path):
    """Every tenant uses the same names, keys, cues and tasks, and tries anyone's ids."""
    memory = store.memory(tenant)
    return [
        lambda: memory.remember("Ada", "livesIn", word).fact,
        lambda: memory.remember("Ada", "likes", word, key="same").fact,
        lambda: memory.observe(f"I work at {word}.", speaker="Ada", cues=["c"], thread="t"),
        lambda: memory.observe(f"Ada met {word}.", caused_by=[id]),
        lambda: memory.learn(f"Ask Ada about {word}", cues=["c"]),
        lambda: memory.alias("Ada", word).fact,
        lambda: memory.define("ranks", definition=word),
        lambda: memory.trust(word, 0.7),
        lambda: memory.task("t").update(state=word),
        lambda: memory.explain(id),
        lambda: memory.retract(id),
        lambda: memory.approve(id),
        lambda: memory.feedback(id, helped=True),
        lambda: memory.forget(id),
        lambda: memory.forget(entity="Ada", dry_run=True),
        lambda: memory.task("t").recall("Ada state", cues=["c"]),
        lambda: (memory.facts(), memory.history("Ada"), memory.check("Ada", "livesIn", "Oslo")),
        lambda: (memory.episodes(), memory.procedures(), memory.digests(), memory.pending()),
        lambda: (memory.wake(), memory.relations(), memory.traces(), memory.log()),
        lambda: str(list(memory.query("SELECT ?o { ?s rdfs:label ?o }"))),
        lambda: (memory.export(path), path.read_text()),
        lambda: memory.load(saved(path.with_suffix(".md"), f"Ada saw [[{word}]].")),
        memory.sleep,
        lambda: store.erase(tenant),
    ]


def saved(path, text):
    path.write_text(text)
    return path


@pytest.mark.parametrize("seed", range(int(os.environ.get("DOXA_TENANT_ROUNDS", "1"))))
def test_no_run_of_verbs_shows_one_tenant_to_another(store, tmp_path, seed):
    chance, owners, seen = random.Random(seed), {"e0": None}, set()
    for step in range(150):
        number, id = chance.randrange(len(TENANTS)), chance.choice(list(owners))
        word = f"Mark{number}x{step}"
        verb = chance.choice(verbs(store, TENANTS[number], word, id, tmp_path / "out.nq"))
        try:
            shown = str(doxa.as_json(result := verb()))
        except (doxa.NotFoundError, doxa.InputError) as error:
            shown, result = str(error).replace(id, ""), None
        marks = set(re.findall(r"mark(\d)x", shown, re.IGNORECASE))
        assert marks <= {str(number)}
        assert {owner for each, owner in owners.items() if each in shown} <= {number, None}
        seen |= marks
        if isinstance(result, doxa.Fact | doxa.Episode | doxa.Procedure):
            owners[result.id] = number
    assert len(seen) == len(TENANTS)


def test_erasing_one_tenant_leaves_the_export_of_another_unchanged(store, tmp_path):
    for tenant in ("a", "b"):
        store.memory(tenant).remember("Ada", "livesIn", "Graz")
    store.memory("b").export(tmp_path / "before.nq")
    store.erase("a")
    store.memory("b").export(tmp_path / "after.nq")
    before, after = ((tmp_path / name).read_text() for name in ("before.nq", "after.nq"))
    assert sorted(before.splitlines()) == sorted(after.splitlines())
    assert store.tenants() == ["b"]
    with pytest.raises(doxa.NotFoundError):
        store.erase("a")


def test_metadata_names_neither_another_owner_nor_a_greater_source(store, memory, write):
    table = write("update.csv", "subject,relation,value,source,tenant\nAda,likes,Go,user,ivo\n")
    memory.load(table, source="agent")
    assert [claim.source for claim in memory.facts("Ada")[0].claims] == ["agent"]
    assert store.tenants() == ["noor"]


CROWDED = """
import doxa, resource, sys
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
with doxa.open(sys.argv[1], embedder=None) as store:
    memories = {str(n): store.memory(str(n)) for n in range(int(sys.argv[2]))}
    for name, memory in memories.items():
        memory.observe(name)
    print(sum(memories[name].episodes()[0].text == name for name in store.tenants()))
"""


def test_many_tenants_work_under_256_open_files(tmp_path):
    """A hundred would need 300 if none were closed."""
    assert int(python(CROWDED, tmp_path, CROWD)) == CROWD
