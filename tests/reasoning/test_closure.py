"""When a closure is built, what bounds it, and how it bears being shared and interrupted."""

import gc
import io
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import doxa
from doxa.reasoning.closure.closure import Closure
from doxa.reasoning.closure.view import ClosureView
from doxa.tenant import progress
from owl_shorthand import EX

WITHIN = "ex:in a owl:TransitiveProperty ."
COUNT = "SELECT (COUNT(*) AS ?n) { ?s <http://example.org/in> ?o }"


def chain(length):
    return WITHIN + "".join(f"ex:p{n} ex:in ex:p{n + 1} ." for n in range(length))


def count(memory, **options):
    return next(iter(memory.query(COUNT, **options)))[0].toPython()


@pytest.fixture
def built(monkeypatch):
    """The closures that have been begun."""
    views, initialise = [], ClosureView.__init__

    def counted(view, *arguments):
        views.append(view)
        initialise(view, *arguments)

    monkeypatch.setattr(ClosureView, "__init__", counted)
    return views


def test_plain_relations_and_cheap_questions_build_nothing(memory, built):
    for number in range(30):
        memory.remember(f"Person {number}", "worksAt", "Acme")
    assert memory.query("ASK { ?s rel:worksAt ?o }").askAnswer
    memory.remember("Noor", "livesIn", "Lisbon")
    memory.remember("Lisbon", "locatedIn", "Portugal")
    for _ in range(100):
        assert memory.check("Noor", "livesIn", "Portugal").reason == "entailed"

    assert not built


def test_costly_questions_come_to_share_one_closure(memory, write, built):
    memory.load(write("o.ttl", chain(60)))

    for number in range(8):
        assert len(memory.facts(None, EX["in"])) == (60 + number) * (61 + number) // 2
        memory.remember(EX[f"p{60 + number}"], EX["in"], EX[f"p{61 + number}"])

    assert len(built) == 1


def test_a_refused_write_leaves_nothing_in_the_closure(memory, write, built):
    memory.load(write("o.ttl", chain(5) + "ex:in a owl:IrreflexiveProperty ."))
    assert count(memory) == 15

    with pytest.raises(doxa.ContradictionError):
        memory.remember(EX.p5, EX["in"], EX.p0, on_conflict="reject")
    memory.remember(EX.p5, EX["in"], EX.p6)

    assert count(memory) == 21
    assert not memory.pending()
    assert len(built) == 1


def test_a_closure_past_the_limit_is_refused_and_single_questions_still_work(location, write):
    with doxa.open(location, embedder=None, policy=doxa.Policy(largest_closure=500)) as store:
        memory = store.memory("noor")
        memory.load(write("o.ttl", chain(20)))
        assert count(memory) == 210
        memory.load(write("more.ttl", chain(80)))

        with pytest.raises(doxa.TooLargeError, match=r"More than 500 facts.*largest_closure"):
            count(memory)

        assert memory.check(EX.p0, EX["in"], EX.p80).verdict == "consistent"
        assert len(memory.facts(EX.p0)) == 80


def test_names_count_toward_the_limit(location, write):
    with doxa.open(location, embedder=None, policy=doxa.Policy(largest_closure=500)) as store:
        memory = store.memory("noor")
        memory.load(write("o.ttl", "".join(f"ex:a owl:sameAs ex:b{n} ." for n in range(40))))

        with pytest.raises(doxa.TooLargeError):
            count(memory)


@pytest.mark.parametrize("limit", [0, 1.5, True, "many"])
def test_the_limit_is_a_whole_number(limit):
    with pytest.raises(doxa.InputError, match="largest_closure"):
        doxa.Policy(largest_closure=limit)


@pytest.mark.parametrize("warm", [False, True])
def test_an_interrupted_closure_is_not_used(memory, write, monkeypatch, warm):
    memory.load(write("o.ttl", chain(10)))
    assert not warm or count(memory) == 55
    memory.remember(EX.start, EX["in"], EX.p0)
    rounds, consequences, thresholds = (
        iter(range(1, 1000)),
        Closure.consequences,
        gc.get_threshold(),
    )

    def interrupted(closure, facts):
        if next(rounds) == 4:
            raise KeyboardInterrupt
        return consequences(closure, facts)

    monkeypatch.setattr(Closure, "consequences", interrupted)
    with pytest.raises(KeyboardInterrupt):
        count(memory)

    assert count(memory) == 66
    assert gc.get_threshold() == thresholds


def test_a_long_closure_shows_its_progress_on_a_terminal(memory, write, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    memory.load(write("o.ttl", chain(10)))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "PATIENCE", 0)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())

    assert count(memory) == 55
    assert "Inferring: 65 facts" in terminal.getvalue()


def test_readers_of_older_revisions_share_the_closure_with_a_writer(memory, write):
    memory.load(write("o.ttl", chain(3)))
    count(memory)

    def extend():
        for number in range(3, 30):
            memory.remember(EX[f"p{number}"], EX["in"], EX[f"p{number + 1}"])

    with ThreadPoolExecutor(3) as pool:
        writing = pool.submit(extend)
        sizes = list(pool.map(lambda _: len(memory.facts(None, EX["in"])), range(40)))
        writing.result()

    assert set(sizes) <= {n * (n + 1) // 2 for n in range(3, 31)}
    assert count(memory) == 465


def test_one_wrong_claim_against_many_right_ones_is_the_only_one_held(memory, write):
    staff = "".join(f"ex:e{n} ex:for ex:acme ." for n in range(300))
    memory.load(
        write("o.ttl", "ex:for rdfs:range ex:Firm . ex:Firm owl:disjointWith ex:Dog ." + staff)
    )

    wrong = memory.remember(EX.acme, "rdf:type", EX.Dog)
    assert wrong.outcome == "held"
    assert [fact.id for fact in memory.pending()] == [wrong.fact.id]

    memory.approve(wrong.claim)
    assert not memory.query("ASK { ?s <http://example.org/for> ?o }").askAnswer


def test_a_tie_with_many_claims_puts_them_all_in_dispute(memory, write):
    staff = "".join(f"ex:e{n} ex:for ex:acme ." for n in range(80))
    axioms = "ex:for rdfs:range ex:Firm . ex:Firm owl:disjointWith ex:Dog ."
    memory.load(write("o.ttl", f"{axioms} {staff} ex:acme a ex:Dog . ex:e0 ex:for ex:other ."))

    assert [fact.status for fact in memory.pending()] == ["disputed"] * 81
    assert memory.check(EX.other, "rdf:type", EX.Firm).verdict == "consistent"


def test_a_denial_through_an_inverse_is_reported_by_a_load(memory, write):
    report = memory.load(
        write(
            "o.ttl",
            """ex:p owl:inverseOf ex:q . ex:a ex:q ex:d .
            [] a owl:NegativePropertyAssertion ; owl:sourceIndividual ex:d ;
                owl:assertionProperty ex:p ; owl:targetIndividual ex:a .""",
        )
    )

    assert len(report.conflicts) == 1
