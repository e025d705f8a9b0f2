"""Authors' own SHACL shapes, on writes and in loads."""

import pytest

import doxa

STAFF = """
rel:worksAt rdfs:domain ex:Staff .
rel:age a owl:DatatypeProperty ; rdfs:range xsd:integer .
rel:badge a owl:DatatypeProperty .
ex:StaffShape sh:targetClass ex:Staff ;
    sh:property [ sh:path rel:age ; sh:minInclusive 16 ; sh:message "too young" ],
        [ sh:path rel:badge ; sh:minCount 1 ; sh:maxCount 1 ; sh:pattern "^B" ],
        [ sh:path rel:livesIn ; sh:maxCount 1 ],
        [ sh:path rdfs:label ; sh:minCount 1 ],
        [ sh:path rel:likes ; sh:maxCount 1 ; sh:severity sh:Warning ] .
"""
NEEDS_A, NEEDS_B = (f"[ sh:path ex:{name} ; sh:minCount 1 ]" for name in "ab")


@pytest.fixture
def staff(memory, write):
    memory.load(write("staff.ttl", STAFF))
    memory.remember("Noor", "badge", "B1")
    assert memory.remember("Noor", "worksAt", "Quillfern").warnings == ()
    return memory


def test_a_violation_names_the_field_and_the_rule_and_stores_nothing(staff):
    with pytest.raises(doxa.ShapeError) as raised:
        staff.remember("Noor", "age", "12")
    assert raised.value.violations == (
        doxa.Violation("Noor", "age", "sh:minInclusive", "too young"),
    )
    assert staff.history("Noor", "age") == []


def test_shapes_judge_what_is_entailed_and_what_is_only_held(staff):
    staff.remember("Ivo", "age", 12)
    for source in ("user", "web"):
        with pytest.raises(doxa.ShapeError, match="too young"):
            staff.remember("Noor", "age", 12, source=source)
    with pytest.raises(doxa.ShapeError, match="too young"):
        staff.remember("Ivo", "worksAt", "Quillfern")


def test_counts_are_of_one_instant(staff):
    staff.remember("Noor", "livesIn", "Porto")
    assert staff.remember("Noor", "livesIn", "Graz").outcome == "superseded"
    with pytest.raises(doxa.ShapeError, match="sh:maxCount"):
        staff.remember("Noor", "badge", "B2")
    staff.remember("Noor", "badge", "B0", since="2019", until="2020")


def test_a_warning_does_not_refuse(staff):
    staff.remember("Noor", "likes", "Tea")
    assert "sh:maxCount" in staff.remember("Noor", "likes", "Figs").warnings[0]


def test_a_missing_property_is_a_warning_and_then_incomplete(staff):
    (warning,) = staff.remember("Ivo", "worksAt", "Quillfern").warnings
    assert "badge of Ivo breaks sh:minCount" in warning
    audit = staff.audit()
    assert (audit.ok, [problem.place for problem in audit.incomplete]) == (True, ["Ivo"])
    staff.remember("Ivo", "badge", "B2")
    assert staff.audit().incomplete == []


@pytest.mark.parametrize(
    "constraint",
    [
        f"sh:node [ sh:property {NEEDS_A} ]",
        f"sh:and ({NEEDS_A} {NEEDS_B})",
        f"sh:or ({NEEDS_A} [ sh:nodeKind sh:Literal ])",
        f"sh:xone ({NEEDS_A} {NEEDS_B})",
        f"sh:property [ sh:path ex:p ; sh:node [ sh:property {NEEDS_A} ] ]",
        "sh:property [ sh:path ex:a ; sh:hasValue 1 ]",
        "sh:property [ sh:path ex:p ; sh:equals ex:a ]",
    ],
)
def test_a_requirement_never_refuses_however_it_is_nested(memory, write, constraint):
    memory.load(write("s.ttl", f"ex:S sh:targetSubjectsOf ex:p ; {constraint} ."))
    assert "breaks sh:" in memory.remember("Noor", "ex:p", "Ivo").warnings[-1]


@pytest.mark.parametrize(
    "constraint",
    [
        f"sh:not {NEEDS_A}",
        f"sh:xone ({NEEDS_A} {NEEDS_B})",
        "sh:or ([ sh:path ex:a ; sh:maxCount 0 ] [ sh:path ex:a ; sh:datatype xsd:date ])",
        "sh:closed true ; sh:ignoredProperties (ex:b)",
        "sh:sparql [ sh:select 'SELECT $this { $this <http://example.org/a> 1 }' ]",
    ],
)
def test_a_prohibition_refuses_however_it_is_nested(memory, write, constraint):
    memory.load(write("s.ttl", f"ex:S sh:targetSubjectsOf ex:b ; {constraint} ."))
    memory.remember("Noor", "ex:b", 1)
    with pytest.raises(doxa.ShapeError):
        memory.remember("Noor", "ex:a", 1)


@pytest.mark.parametrize(
    "constraint",
    [
        "sh:path (ex:address ex:zip) ; sh:datatype xsd:integer",
        "sh:path ex:address ; sh:node [ sh:property [ sh:path ex:zip ; sh:datatype xsd:integer ] ]",
    ],
)
def test_a_write_at_the_far_end_of_a_path_is_judged(memory, write, constraint):
    memory.load(
        write("s.ttl", f"ex:S sh:targetSubjectsOf ex:address ; sh:property [{constraint}] .")
    )
    memory.remember("Noor", "ex:address", "Home")
    with pytest.raises(doxa.ShapeError, match="Noor"):
        memory.remember("Home", "ex:zip", True)
    report = memory.load(write("a.csv", "subject,relation,value\nHome,ex:zip,x\nIvo,likes,Tea\n"))
    assert (report.stored, [problem.line for problem in report.rejected]) == (1, [2])


def test_a_literal_can_be_the_focus(memory, write):
    memory.load(write("s.ttl", "ex:S sh:targetObjectsOf ex:p ; sh:maxInclusive 9 ."))
    with pytest.raises(doxa.ShapeError, match=r"^10 breaks sh:maxInclusive"):
        memory.remember("Noor", "ex:p", 10)
    report = memory.load(write("a.ttl", "ex:a ex:p 9, 10 ."))
    assert (report.stored, len(report.rejected)) == (1, 1)


def test_a_refusal_quotes_nothing_above_the_clearance(store, staff):
    staff.remember("Ivo", "badge", "Hidden", sensitivity="secret")
    with pytest.raises(doxa.ShapeError, match="above your clearance"):
        staff.remember("Ivo", "worksAt", "Quillfern")
    with pytest.raises(doxa.ShapeError, match="sh:pattern"):
        store.memory("noor", clearance="secret").remember("Ivo", "worksAt", "Quillfern")


def test_a_load_rejects_the_rows_at_fault_in_any_order(staff, write):
    rows = ["Ivo,age,12", "Ivo,worksAt,Quillfern", "Ada,badge,B3", "Ada,worksAt,Quillfern"]
    rows += ["Noor,badge,B4", "Ada,age,30"]
    report = staff.load(write("a.csv", "subject,relation,value\n" + "\n".join(rows)))
    assert (report.stored, [problem.line for problem in report.rejected]) == (4, [2, 6])
    assert ["badge of Ivo" in problem.reason for problem in report.warnings] == [True]
    assert [fact.value for fact in staff.facts("Noor", "badge")] == ["B1"]


def test_a_rejected_row_leaves_no_name_behind(memory, write):
    memory.load(write("s.ttl", "ex:S sh:targetSubjectsOf ex:p ; sh:nodeKind sh:BlankNode ."))
    report = memory.load(write("a.csv", "subject,relation,value\nNOOR,ex:p,Tea\n"))
    assert (report.stored, report.warnings) == (0, [])
    assert memory.remember("Noor", "likes", "Tea").fact.subject == "Noor"


def test_a_new_shape_reports_old_facts_and_lets_other_writes_through(memory, write):
    memory.remember("Ivo", "worksAt", "Quillfern")
    young = memory.remember("Ivo", "age", 12)
    report = memory.load(write("staff.ttl", STAFF))
    assert report.rejected == []
    assert any("too young" in problem.reason for problem in report.warnings)
    memory.remember("Ivo", "badge", "B2")
    assert ["too young" in problem.reason for problem in memory.audit().problems] == [True]
    memory.retract(young.fact)
    assert memory.audit().ok


@pytest.mark.parametrize(
    "constraint",
    [
        "sh:property [ sh:minCount 1 ]",
        "sh:property [ sh:path ex:p ; sh:minCount 'one' ]",
        "sh:property [ sh:path ex:p ; sh:pattern '[' ]",
        "sh:property [ sh:path ex:p ; sh:node [ sh:pattern '[' ] ]",
        "sh:property [ sh:path 'p' ; sh:maxCount 1 ]",
        "sh:sparql [ sh:select 'SELECT $this {' ]",
        "sh:sparql [ sh:select 'SELECT $this { SERVICE <urn:x:other> { ?s ?p ?o } }' ]",
    ],
)
def test_a_shape_that_cannot_be_used_is_not_loaded(memory, write, constraint):
    with pytest.raises(doxa.LoadError, match="SHACL shape cannot be used"):
        memory.load(write("s.ttl", f"ex:S sh:targetSubjectsOf ex:p ; {constraint} ."))
    assert memory.remember("Noor", "urn:x:p", 1).outcome == "accepted"
