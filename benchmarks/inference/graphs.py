"""The graphs: published ones from a folder, and a generated family tree."""

import gzip
import random
from pathlib import Path

_KINSHIP = """
@prefix : <http://example.org/family#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Man owl:disjointWith :Woman ; rdfs:subClassOf :Person . :Woman rdfs:subClassOf :Person .
:father a owl:FunctionalProperty ; rdfs:subPropertyOf :parent ; rdfs:range :Man .
:mother a owl:FunctionalProperty ; rdfs:subPropertyOf :parent ; rdfs:range :Woman .
:parent rdfs:subPropertyOf :ancestor ; owl:inverseOf :child ; rdfs:domain :Person .
:ancestor a owl:TransitiveProperty ; owl:inverseOf :descendant .
:descendant a owl:TransitiveProperty .
:spouse a owl:SymmetricProperty .
:sibling owl:propertyChainAxiom (:parent :child) .
:grandparent owl:propertyChainAxiom (:parent :parent) .
:cousin owl:propertyChainAxiom (:parent :sibling :child) .
:parentInLaw owl:propertyChainAxiom (:spouse :parent) .
:relative owl:propertyChainAxiom (:ancestor :descendant) .
:Parent owl:equivalentClass [
    a owl:Restriction ; owl:onProperty :child ; owl:someValuesFrom :Person ] .
"""


def family_tree(generations: int = 8, couples: int = 40) -> str:
    """Each couple has a son and a daughter, who marry at random in their generation."""
    rng, lines = random.Random(0), [_KINSHIP]
    for born in range(generations):
        wives = rng.sample(range(couples), couples)
        for number, wife in enumerate(wives):
            man, woman = f":m{born}_{number}", f":w{born}_{wife}"
            lines.append(f"{man} a :Man ; :spouse {woman} . {woman} a :Woman .")
            for sex in "mw" if born + 1 < generations else "":
                lines.append(f":{sex}{born + 1}_{number} :father {man} ; :mother {woman} .")
    return "\n".join(lines)


def lubm(data: Path, scratch: Path, times: int = 1) -> list[Path]:
    """More universities are copies of the first, renamed."""
    one = gzip.decompress((data / "lubm" / "university0.ttl.gz").read_bytes()).decode()
    with (path := scratch / f"universities-{times}.ttl").open("w", encoding="utf-8") as file:
        for number in range(times):
            file.write(one.replace("University0.edu", f"University{number}.edu"))
    return [data / "lubm" / "univ-bench.ttl", path]


def graphs(data: Path, scratch: Path) -> dict[str, list[Path]]:
    (family := scratch / "family.ttl").write_text(family_tree(), encoding="utf-8")
    published = data / "ontologies"
    return {
        "Wine": [published / "wine.rdf"],
        "Brick": [published / "brick-1.1.ttl", published / "soda-hall.ttl"],
        "RO": [published / "ro.owl"],
        "LUBM": lubm(data, scratch),
        "Family": [family],
    }
