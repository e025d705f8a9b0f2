"""Fails if a package has SQL, or runs a statement, outside its storage/ folder."""

import ast
import re
import sys
from pathlib import Path

# SPARQL shares these words, but follows them with a variable, a brace or an IRI.
SQL = re.compile(
    r"\b(?:(?:SELECT .*|DELETE) FROM|INTO|UPDATE|JOIN|TABLE|ORDER BY|GROUP BY) [a-z{]"
    r"|\b(?:WHERE|AND|OR) \(?(?:\w+ (?:[=<>]|IN\b|IS\b|LIKE\b|BETWEEN\b)|\{\})"
    r"|\bLIMIT \{\}|\b(?:PRAGMA|SAVEPOINT|VACUUM)\b"
)


def text_of(node):
    if isinstance(node, ast.JoinedStr):
        return "".join(text_of(part) or "{}" for part in node.values)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def is_stray(node):
    runs = isinstance(node, ast.Attribute) and node.attr in ("execute", "executemany")
    return runs or SQL.search(text_of(node))


package = Path(sys.argv[1])
strays = {
    f"{path}:{node.lineno}: SQL belongs in storage/, as a named query"
    for path in package.rglob("*.py")
    if package / "storage" not in path.parents
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    if is_stray(node)
}
sys.exit("\n".join(sorted(strays)) or None)
