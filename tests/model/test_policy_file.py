"""A policy that is read from TOML."""

import pytest

import doxa

POLICY = """
trust_floor = 0.3
perishable = []

[authorities]
crm = 0.8

[[retention]]
keep_for = "P30D"
type = "episode"
"""


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_a_file_sets_authority_and_retention(tmp_path, write, clock, start):
    policy = write("policy.toml", start + POLICY)
    with doxa.open(tmp_path / "store", policy=policy, clock=clock, embedder=None) as store:
        memory = store.memory("noor")
        episode = memory.observe("Parked on level two.")
        clock.advance(days=31)

        assert memory.remember("Noor", "likes", "tea", source="crm").claim.authority == 0.8
        assert memory.sleep().receipt.erased == [episode.id]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("trust_flor = 0.3", "no setting 'trust_flor'"),
        ("trust_floor = ", "line 1|end of document"),
        ('trust_floor = "high"', "trust_floor must be a number"),
        ("demote_after = 30", "demote_after must be an ISO 8601 duration"),
        ("authorities = 3", "authorities must map"),
        ("perishable = 3", "perishable must be a list"),
        ('perishable = [["web"]]', "perishable must be a list"),
        ('seed = "x"', "seed must be a whole number"),
        ("retention = [3]", "needs a keep_for"),
        ('[[retention]]\nkeep_for = "P1D"\ntype = "fcat"', "type must be one of"),
    ],
)
def test_a_bad_file_is_refused_before_a_store_is_made(tmp_path, write, text, cause):
    with pytest.raises(doxa.InputError, match=f"policy.toml cannot be used: .*({cause})"):
        doxa.open(tmp_path / "store", policy=write("policy.toml", text))

    assert not (tmp_path / "store").exists()


def test_a_missing_file_is_no_default_policy(tmp_path):
    with pytest.raises(doxa.InputError, match="cannot be read"):
        doxa.open(tmp_path / "store", policy=tmp_path / "absent.toml")


@pytest.mark.parametrize("retention", [7, None, "web"])
def test_retention_must_be_a_list(retention):
    with pytest.raises(doxa.InputError, match="retention must be a list"):
        doxa.Policy(retention=retention)
