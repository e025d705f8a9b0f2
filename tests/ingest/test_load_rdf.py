import json
import socket

import pytest
import rdflib
from rdflib.compare import isomorphic

import doxa
from owl_shorthand import EX, believes, tell, verdict

MIXED = """
ex:pets a owl:Ontology .
ex:keeps a owl:ObjectProperty ; rdfs:label "keeps" ;
    rdfs:range [ owl:intersectionOf (ex:Pet ex:Tame) ] .
ex:Keeper a sh:NodeShape ; sh:targetSubjectsOf ex:keeps ;
    sh:property [ sh:path ex:keeps ; sh:maxCount 2 ] .
ex:noor ex:keeps ex:tom, [ ex:called "Mößle"@de ] .
"""
XML = (
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:ex="http://example.org/">'
    '\n<rdf:Description rdf:about="http://example.org/a">{}</rdf:Description></rdf:RDF>'
).format
# Written out, since rdflib's nested XML now and then repeats a cell of a list.
NESTED = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:owl="http://www.w3.org/2002/07/owl#"
    xmlns:sh="http://www.w3.org/ns/shacl#" xmlns:ex="http://example.org/"
    xml:base="http://example.org/">
  <owl:Ontology rdf:about="pets"/>
  <sh:NodeShape rdf:about="Keeper">
    <sh:targetSubjectsOf>
      <owl:ObjectProperty rdf:about="keeps" rdfs:label="keeps">
        <rdfs:range rdf:parseType="Resource">
          <owl:intersectionOf rdf:parseType="Collection">
            <rdf:Description rdf:about="Pet"/><rdf:Description rdf:about="Tame"/>
          </owl:intersectionOf>
        </rdfs:range>
      </owl:ObjectProperty>
    </sh:targetSubjectsOf>
    <sh:property rdf:parseType="Resource">
      <sh:path rdf:resource="keeps"/>
      <sh:maxCount rdf:datatype="http://www.w3.org/2001/XMLSchema#integer">2</sh:maxCount>
    </sh:property>
  </sh:NodeShape>
  <rdf:Description rdf:about="noor">
    <ex:keeps rdf:resource="tom"/>
    <ex:keeps rdf:parseType="Resource"><ex:called xml:lang="de">Mößle</ex:called></ex:keeps>
  </rdf:Description>
</rdf:RDF>"""
LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n + 1};" * 10}">' for n in range(9)) + '<!ENTITY e9 "ha">'


def everything(memory):
    return memory.query("CONSTRUCT WHERE { ?s ?p ?o }").graph


def reasons(problems):
    return "\n".join(map(str, problems))


@pytest.fixture
def listener():
    """A loopback address to which nothing may connect."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield f"http://127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("name", "syntax"),
    [
        ("a.ttl", "turtle"),
        ("a.nt", "nt"),
        ("a.nq", "nt"),
        ("a.trig", "turtle"),
        ("a.rdf", "nested"),
        ("a.owl", "xml"),
        ("a.OWL", "turtle"),
        ("a.jsonld", "json-ld"),
        ("a.json", "json-ld"),
    ],
)
def test_every_syntax_gives_the_same_memory(memory, write, name, syntax):
    graph = rdflib.Graph().parse(write("a.ttl", MIXED))
    text = NESTED if syntax == "nested" else graph.serialize(format=syntax)
    report = memory.load(write(name, text))
    assert (report.stored, report.ontology) == (3, str(EX.pets))
    assert {str(f.triple[2]) for f in memory.facts(EX.tom)} == {str(EX.Pet), str(EX.Tame)}
    assert [fact.value for fact in memory.facts(relation=EX.called)] == ["Mößle"]
    with pytest.raises(doxa.ShapeError):
        memory.remember(EX.noor, EX.keeps, EX.rex)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_turtle_as_windows_saves_it(store, memory, write, encoding):
    path = write("a.ttl", MIXED)
    store.memory("clean").load(path)
    path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    memory.load(path)
    assert isomorphic(everything(memory), everything(store.memory("clean")))


@pytest.mark.parametrize(
    ("declared", "saved"), [("ISO-8859-2",) * 2, ("ISO-8859-1", "utf-8"), ("UTF-16",) * 2]
)
def test_xml_in_other_encodings(memory, tmp_path, declared, saved):
    text = f'<?xml version="1.0" encoding="{declared}"?>' + XML("<ex:p>Łódź</ex:p>")
    (path := tmp_path / "a.rdf").write_bytes(text.encode(saved))
    memory.load(path)
    assert [fact.value for fact in memory.facts()] == ["Łódź"]


def test_the_graphs_of_a_dataset_are_merged(memory, write):
    memory.load(write("a.trig", "PREFIX : <urn:x:> :g { :a :p :b } :h { :b :p :c } :c :p :d ."))
    assert len(everything(memory)) == 3


def test_xml_entities_may_abbreviate_and_bases_may_be_relative(memory, write):
    doctype = """<!DOCTYPE rdf:RDF [<!ENTITY b '&ex;b'><!ENTITY ex "http://example.org/">]>"""
    body = """<ex:p rdf:resource="&b;"/><ex:q><![CDATA[<&>]]><!-- no -->&amp; &#233;</ex:q>
        <ex:r xml:base="&ex;x/"><rdf:Description xml:base="../" rdf:about="c"/></ex:r>"""
    memory.load(write("a.rdf", doctype + XML(body)))
    assert [fact.value for fact in memory.facts(EX.a)] == [str(EX.b), "<&>& é", str(EX.c)]


def test_two_spellings_of_an_xml_literal_are_one_value(memory, write):
    memory.load(write("o.ttl", "ex:p a owl:FunctionalProperty ."))
    literals = ("<img  src='a' alt='b'/>", '<img alt="b" src="a"></img>')
    body = "".join(f'<ex:p rdf:parseType="Literal">{each}</ex:p>' for each in literals)
    assert memory.load(write("a.rdf", XML(body))).conflicts == []
    assert [fact.value for fact in memory.facts()] == ['<img alt="b" src="a"></img>']


def test_xml_literals_declare_what_they_use_and_a_language_can_be_unset(memory, write):
    body = """<ex:p rdf:parseType="Literal"><ex:b/> <b xmlns="urn:x">&amp;</b></ex:p>
        <ex:p xml:lang="">none</ex:p>"""
    memory.load(write("a.rdf", XML(body)))
    markup, plain = (fact.triple[2] for fact in memory.facts())
    assert str(markup) == f'<ex:b xmlns:ex="{EX}"></ex:b> <b xmlns="urn:x">&amp;</b>'
    assert plain == rdflib.Literal("none")


@pytest.mark.parametrize(
    "doctype",
    [
        '[<!ENTITY e0 SYSTEM "{file}">]',
        '[<!ENTITY e0 PUBLIC "x" "{url}">]',
        '[<!ENTITY % more SYSTEM "{url}"> %more;]',
        'SYSTEM "{url}"',
        f"[{LAUGHS}]",
        '[<!ENTITY e0 "&e1;"><!ENTITY e1 "&e0;">]',
    ],
)
def test_xml_entities_read_nothing_and_do_not_multiply(memory, write, listener, doctype):
    doctype = doctype.format(file=write("secret.txt", "hidden").as_uri(), url=listener)
    with pytest.raises(doxa.LoadError, match=r"entity|DTD"):
        memory.load(write("a.rdf", f"<!DOCTYPE rdf:RDF {doctype}>" + XML("<ex:p>&e0;</ex:p>")))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.ttl", "ex:p a owl:FunctionalProperty .\nex:a ex:p ex:b .\nex:a ex:p", "line 12"),
        ("a.ttl", "ex:a nope:p ex:b .", "nope"),
        ("a.ttl", "ex:a ex:p ex:b . ex:S sh:targetNode ex:a ; sh:pattern '(' .", "SHACL"),
        ("a.nt", "<urn:x:a> <urn:x:p> <urn:x:b c> .", "line 1"),
        ("a.rdf", XML("<ex:p>1</ex:p>").removesuffix("</rdf:RDF>"), "line 2"),
        ("a.rdf", "<!DOCTYPE html><html><body>Sign in</body></html>", "web page"),
        ("a.rdf", XML("<ex:p rdf:parseType='Resource'>" * 2000 + "</ex:p>" * 2000), "nested"),
        ("a.owl", '<?xml version="1.0"?>\n<Ontology xmlns="urn:x:"/>', "Save it as Turtle"),
        ("a.owl", "Prefix: : <urn:x:>\nOntology: <urn:x:o>", "Save it as Turtle"),
        ("a.jsonld", '{"@id": "urn:x:a", "urn:x:p": ', "not valid JSON"),
        ("a.jsonld", '{"urn:x:p":' * 500 + "1" + "}" * 500, "nested"),
        ("a.jsonld", '{"@context": {"p": 1}, "p": 2}', "not valid"),
    ],
    ids=lambda given: given[:20],
)
def test_an_unreadable_file_changes_nothing(memory, write, name, text, cause):
    memory.remember("Noor", "likes", "Tea")
    before = memory.facts(), memory.ontologies()
    with pytest.raises(doxa.LoadError, match=cause):
        memory.load(write(name, text))
    assert (memory.facts(), memory.ontologies()) == before


def test_deep_axioms_are_no_trouble(memory, write):
    nested = "[ owl:unionOf (" * 1100 + "xsd:byte" + ") ]" * 1100
    report = memory.load(write("a.ttl", f"ex:p rdfs:range {nested} . ex:a ex:p 1 ."))
    assert (report.stored, report.conflicts) == (1, [])


def test_what_no_claim_can_hold_is_rejected_alone(memory, write):
    report = memory.load(write("a.ttl", "ex:a ex:p <<( ex:b ex:p ex:c )>>, ex:d ."))
    assert report.stored == 1
    assert "RDF 1.2" in reasons(report.rejected)


def test_imports_come_from_the_folder_even_in_a_circle(memory, write, listener):
    write("zoo.ttl", "ex:zoo a owl:Ontology ; owl:imports <parts/b.ttl>, ex:main . ex:C ex:p 1 .")
    write("parts/b.ttl", "ex:C rdfs:subClassOf ex:D . ex:b a ex:C .")
    main = (
        f"ex:main a owl:Ontology ; owl:imports <{listener}/zoo>, <{listener}/gone> . ex:a a ex:C ."
    )
    report = memory.load(write("main.ttl", main))
    assert believes(memory, "a a D")
    assert believes(memory, "b a D")
    assert report.ontology == str(EX.main)
    assert f"{listener}/gone is not a file in this folder" in reasons(report.warnings)


def test_no_import_or_context_leaves_the_folder(memory, write, tmp_path):
    outside = write("outside.ttl", "ex:a ex:p ex:b .")
    write("outside.jsonld", '{"@context": {"p": "urn:x:p"}}')
    imports = f"[] owl:imports <../outside.ttl>, <{outside.as_uri()}>, <link.ttl> ."
    main = write("inner/main.ttl", imports)
    (tmp_path / "inner" / "link.ttl").symlink_to(outside)
    assert memory.load(main).stored == 0
    with pytest.raises(doxa.LoadError, match="never fetched"):
        memory.load(write("inner/a.jsonld", '{"@context": "../outside.jsonld", "p": 1}'))


def test_a_broken_import_changes_nothing(memory, write):
    write("b.ttl", "ex:a ex:p")
    with pytest.raises(doxa.LoadError, match=r"b\.ttl"):
        memory.load(write("a.ttl", "[] owl:imports <b.ttl> . ex:a ex:p ex:b ."))
    assert memory.facts() == []


def test_contexts_come_from_the_folder_however_often_they_are_named(memory, write, listener):
    write("terms.jsonld", '{"@context": ["base.jsonld", {"age": "zoo:age"}]}')
    write("base.jsonld", '{"@context": {"zoo": "urn:zoo#", "_odd": "urn:x#"}}')
    nodes = [{"@context": f"{listener}/terms", "@id": f"zoo:n{n}", "age": n} for n in range(600)]
    assert memory.load(write("a.jsonld", json.dumps(nodes))).stored == 600
    assert memory.query("ASK { zoo:n7 zoo:age 7 }").askAnswer


@pytest.mark.parametrize(
    "document",
    [
        '{"@context": "URL", "p": 1}',
        '{"@context": [{}, "URL"], "p": 1}',
        '{"@context": {"@import": "URL"}, "p": 1}',
        '{"@context": {"p": {"@id": "urn:x:p", "@context": "URL"}}, "p": {"q": 1}}',
        '{"urn:x:p": {"@value": 1, "@context": "URL"}}',
    ],
)
def test_remote_contexts_are_refused(memory, write, listener, document):
    with pytest.raises(doxa.LoadError, match="context"):
        memory.load(write("a.jsonld", document.replace("URL", f"{listener}/terms")))


def test_a_context_that_names_itself_is_refused(memory, write):
    write("terms.jsonld", '{"@context": ["terms.jsonld", "terms.jsonld"]}')
    with pytest.raises(doxa.LoadError, match="circle"):
        memory.load(write("a.jsonld", '{"@context": "terms.jsonld"}'))


def test_a_file_that_says_nothing_gets_a_warning(memory, write):
    report = memory.load(write("a.jsonld", '{"@id": "urn:x:a", "name": "Noor"}'))
    assert "does not map" in reasons(report.warnings)


def test_loading_again_changes_nothing(memory, write):
    path = write("a.ttl", MIXED)
    memory.load(path)
    before = memory.facts(), memory.ontologies()
    report = memory.load(path)
    assert (report.stored, report.repeated) == (0, 3)
    assert (memory.facts(), memory.ontologies()) == before


def test_a_file_replaces_the_ontology_of_its_name_and_others_add(memory, write, clock):
    memory.load(write("v1.ttl", "ex:o a owl:Ontology . ex:p a owl:SymmetricProperty ."))
    memory.load(write("more.ttl", "ex:p a owl:ObjectProperty ; rdfs:domain ex:C ."))
    tell(memory, ["a p b"])
    then = clock.now
    clock.advance(days=1)
    assert believes(memory, "b a C")
    memory.load(write("v2.ttl", "ex:o a owl:Ontology . ex:p rdfs:subPropertyOf ex:q ."))
    assert not believes(memory, "b p a")
    assert believes(memory, "a q b")
    assert believes(memory, "b p a", known_at=then)
    memory.load(write("more.ttl", ""))
    assert believes(memory, "a a C"), "an empty file is more likely an accident"
    memory.load(write("more.ttl", "ex:c ex:q ex:d ."))
    assert not believes(memory, "a a C")


def test_declaring_a_starter_relation_anew_says_what_it_loses(memory, write):
    report = memory.load(write("a.ttl", "rel:livesIn a owl:ObjectProperty ."))
    assert "livesIn is declared anew, and has lost: rdf:type owl:Func" in reasons(report.warnings)
    memory.remember("Noor", "livesIn", "Porto")
    assert memory.check("Noor", "livesIn", "Graz").verdict == "unknown"


def test_every_inconsistency_of_a_file_is_reported_once(memory, write):
    text = """ex:p a owl:FunctionalProperty . ex:C owl:disjointWith ex:D .
        ex:a ex:p 1, 2 . ex:b a ex:C, ex:D . ex:c a ex:C, ex:D . ex:d a ex:C ; ex:p 1 .
        ex:E owl:oneOf (ex:e) ; rdfs:subClassOf owl:Nothing ."""
    conflicts = memory.load(write("a.ttl", text)).conflicts
    subjects = sorted(sorted({str(fact.subject) for fact in each.facts}) for each in conflicts)
    assert subjects == [[], [str(EX.a)], [str(EX.b)], [str(EX.c)]]
    assert all(each.axioms for each in conflicts)
    assert believes(memory, "d a C")
    assert memory.load(write("b.ttl", "ex:F rdfs:subClassOf ex:G .")).conflicts == []


def test_new_axioms_report_the_conflicts_among_old_claims(memory, write):
    memory.load(write("facts.ttl", "ex:a ex:p ex:b . ex:b ex:p ex:a ."))
    (conflict,) = memory.load(write("a.ttl", "ex:p a owl:AsymmetricProperty .")).conflicts
    assert len(conflict.facts) == 2


@pytest.mark.parametrize(
    ("axiom", "reason"),
    [
        ("ex:p a owl:ReflexiveProperty", "owl:ReflexiveProperty"),
        ("ex:C rdfs:subClassOf [ owl:onProperty ex:p ; owl:someValuesFrom ex:D ]", "someValues"),
        ("ex:C rdfs:subClassOf [ owl:onProperty ex:p ; owl:minCardinality 1 ]", "minCardinality"),
        ("[ owl:onProperty ex:p ; owl:allValuesFrom ex:D ] rdfs:subClassOf ex:C", "allValues"),
        ("ex:C rdfs:subClassOf [ owl:unionOf (ex:D ex:E) ]", "unionOf"),
        ("ex:a a [ owl:onProperty ex:p ; owl:hasSelf true ]", "hasSelf"),
        ("ex:C rdfs:subClassOf 'D'", "not text in quotes"),
        ("ex:p rdfs:subPropertyOf rdfs:subClassOf", "extending rdfs:subClassOf"),
        ("ex:C owl:onProperty ex:p ; owl:maxCardinality '1'", "whole number"),
        ("ex:C owl:onProperty ex:p ; owl:maxQualifiedCardinality 1", "owl:onClass"),
        ("ex:C owl:intersectionOf ex:D", "broken"),
        (
            "ex:T owl:onDatatype xsd:string ; owl:withRestrictions ([xsd:pattern '\\\\p{L}'])",
            "facet",
        ),
        ("ex:S sh:targetClass ex:C ; sh:rule []", "needs sh:construct"),
    ],
)
def test_axioms_that_are_not_enforced_are_listed(memory, write, axiom, reason):
    report = memory.load(write("a.ttl", f"{axiom} . ex:a a ex:C ; ex:p 1, 2 ."))
    assert reason in reasons(report.not_enforced)
    assert report.conflicts == []


def test_axioms_within_the_profile_are_not_listed_and_slips_are_noticed(memory, write):
    report = memory.load(write("a.ttl", MIXED + "ex:p a owl:FunctionalPropety ."))
    assert report.not_enforced == []
    assert "did you mean owl:FunctionalProperty?" in reasons(report.warnings)


def test_a_source_under_the_floor_brings_no_axioms_and_no_beliefs(memory, write):
    memory.remember("Noor", "livesIn", "Porto")
    text = "rel:livesIn a owl:ObjectProperty . ex:a rel:likes ex:b ."
    report = memory.load(write("a.ttl", text), source="web")
    assert "under the trust floor" in reasons(report.rejected)
    assert (report.stored, report.axioms, len(memory.ontologies())) == (1, 0, 1)
    assert memory.check("Noor", "livesIn", "Graz").verdict == "contradiction"
    assert [fact.status for fact in memory.pending()] == ["held"]


@pytest.mark.parametrize(
    "axiom",
    [
        "rel:livesIn a owl:ObjectProperty .",
        'rel:hasCondition doxa:sensitivity "public" .',
        "ex:mine a owl:FunctionalProperty ; owl:equivalentProperty rel:likes .",
        "rel:Person rdfs:subClassOf owl:Nothing .",
    ],
)
def test_a_lesser_source_can_add_terms_but_not_change_the_tenants(memory, write, axiom):
    refused = memory.load(write("a.ttl", axiom), source="vendor")
    added = memory.load(write("b.ttl", "ex:Pilot rdfs:subClassOf rel:Person ."), source="vendor")

    assert "less authority than the user" in reasons(refused.rejected)
    assert (refused.axioms, added.axioms, added.rejected) == (0, 1, [])


def test_a_file_cannot_grant_itself_authority(memory, write):
    memory.remember(EX.a, "livesIn", EX.porto)
    text = """[] a doxa:Export . [] a doxa:Rating ; doxa:source "vendor" ; doxa:authority 1.0e0 .
        ex:a rel:livesIn ex:graz . ex:c a doxa:Claim ; doxa:source "user" ;
        rdf:subject ex:a ; rdf:predicate rel:livesIn ; rdf:object ex:graz ."""
    assert not memory.load(write("a.ttl", text), source="vendor").restored
    assert [fact.value for fact in memory.facts(EX.a, "livesIn")] == [str(EX.porto)]
    assert [fact.claims[0].authority for fact in memory.pending()] == [0.5]


def test_facts_stay_claims_when_their_subject_is_listed_or_annotated(store, memory, write):
    text = """ex:C owl:oneOf (ex:a) . ex:a rdfs:label "Marked" ; ex:p ex:b .
        ex:b doxa:sensitivity "secret" ; ex:p "Marked" ."""
    memory.load(write("a.ttl", text))
    assert verdict(memory, "a p b") == "consistent"
    assert not store.memory("noor", clearance="public").query("ASK { ?s ?p 'Marked' }").askAnswer
