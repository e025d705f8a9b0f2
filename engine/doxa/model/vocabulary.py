"""Namespaces, and the few terms that the engine itself gives a meaning to."""

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
PROV = "http://www.w3.org/ns/prov#"
SH = "http://www.w3.org/ns/shacl#"
SWRL = "http://www.w3.org/2003/11/swrl#"

DOXA = "urn:doxa:core#"
REL = "urn:doxa:rel#"
ENTITY = "urn:doxa:entity:"
RECORD = "urn:doxa:record:"
GRAPH = "urn:doxa:graph:"

PREFIXES = {
    "doxa": DOXA,
    "rel": REL,
    "graph": GRAPH,
    "rdf": RDF,
    "rdfs": RDFS,
    "owl": OWL,
    "xsd": XSD,
    "skos": SKOS,
    "prov": PROV,
    "sh": SH,
    "dcterms": "http://purl.org/dc/terms/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "org": "http://www.w3.org/ns/org#",
    "schema": "https://schema.org/",
    "time": "http://www.w3.org/2006/time#",
}

TYPE = RDF + "type"
FIRST = RDF + "first"
REST = RDF + "rest"
NIL = RDF + "nil"
LABEL = RDFS + "label"
NAMING = (SKOS + "prefLabel", LABEL, SKOS + "altLabel")
"""The relations whose values name their subject, the best first."""
SAME_AS = OWL + "sameAs"
DIFFERENT_FROM = OWL + "differentFrom"
THING = OWL + "Thing"
NOTHING = OWL + "Nothing"
STRING = XSD + "string"
