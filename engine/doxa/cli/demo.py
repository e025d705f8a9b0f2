"""An invented person's chat and ontology, with something for each view of the inspector."""

from __future__ import annotations

import io

import doxa

_ONTOLOGY = """
@prefix owl:  <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix sh:   <http://www.w3.org/ns/shacl#> .
@prefix xsd:  <http://www.w3.org/2001/XMLSchema#> .
@prefix rel:  <urn:doxa:rel#> .

<urn:example:workshop> a owl:Ontology .
rel:Tool a owl:Class ; owl:disjointWith rel:Person .
rel:lentTo a owl:ObjectProperty, owl:FunctionalProperty ;
    rdfs:label "is lent to" ; rdfs:domain rel:Tool ; rdfs:range rel:Person .
rel:deposit a owl:DatatypeProperty ; rdfs:label "needs a deposit of" ; rdfs:range xsd:integer .
rel:ToolShape sh:targetClass rel:Tool ; sh:property
    [ sh:path rel:deposit ; sh:maxInclusive 500 ; sh:message "a deposit is at most 500" ] .
"""
_CHAT = {
    "2021-03-14": ("I live in Porto. I work at Tidewater Labs.", "Good to know."),
    "2022-09-02": ("I am allergic to sesame. I love jazz.", "I will keep that in mind."),
    "2024-06-08": ("I moved to Graz. I work at Alpenlicht now.", "Congratulations on both."),
}


def fill(memory: doxa.Memory) -> None:
    memory.load(io.StringIO(_ONTOLOGY), name="workshop.ttl", progress=False)
    for day, turns in _CHAT.items():
        roles = zip(("user", "assistant"), turns, strict=True)
        memory.observe_all([{"role": r, "content": t} for r, t in roles], at=day, thread=day)
    memory.sleep()
    memory.remember("Graz", "locatedIn", "Austria", since="2018")
    memory.remember("Lathe", "lentTo", "Noor", since="2024-09")
    memory.remember("Lathe", "deposit", 200, since="2024-09")
    memory.remember("Noor", "livesIn", "Vienna", since="2025-04", source="web")
    memory.remember("Lathe", "rdf:type", "Person", since="2025-01", source="agent")
