import pytest

from doxa.tenant.closures import ReaderViews

_BOTH_WAYS = ("test_owl_contradictions", "test_owl_entailment", "test_lesser_sources")


def pytest_generate_tests(metafunc):
    if metafunc.module.__name__.endswith(_BOTH_WAYS):
        metafunc.parametrize("way", ["search", "closure"], indirect=True)


@pytest.fixture(autouse=True)
def way(request, monkeypatch):
    """A tenant as small as a test's seldom earns a closure, so some tests are given one too."""
    if getattr(request, "param", None) == "closure":
        monkeypatch.setattr(ReaderViews, "at_hand", ReaderViews.required)
