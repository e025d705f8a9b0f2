"""A key makes a retry harmless: it hides no change, and shows nothing hidden."""

import pytest

import doxa


@pytest.mark.parametrize("verb", ["observe", "learn"])
@pytest.mark.parametrize("change", [{"sensitivity": "secret"}, {"scope": "garden"}])
def test_a_retry_cannot_file_a_record_elsewhere(memory, verb, change):
    getattr(memory, verb)("Water the beans.", key="k")

    with pytest.raises(doxa.InputError, match="already used"):
        getattr(memory, verb)("Water the beans.", key="k", **change)


@pytest.mark.parametrize("verb", ["observe", "learn"])
def test_a_retry_shows_nothing_above_the_clearance(memory, verb):
    write = getattr(memory, verb)
    first = write("Water the beans.", key="k", sensitivity="secret", cues=["falcon"])

    again = write("Water the beans.", key="k", sensitivity="secret")

    assert (again.id, again.cues) == (first.id, [])
