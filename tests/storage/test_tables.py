"""Every table is declared, with each column that can hold users' text."""

import re

import pytest

from doxa.storage.table import Table
from doxa.storage.tables import Tables
from doxa.tenant.snapshot import Snapshot

# What doxa writes itself: ids, digests, and members of its own enumerations.
OWN_COLUMNS = {
    *"id iri claim corrected_by cited replaces evidence caused_by ids hash digest setup".split(),
    *"kind manner action result sensitivity clearance permits verb signature body model".split(),
    *"actor salt claims since_precision until_precision at_precision".split(),
}


@pytest.mark.sqlite_only
def test_the_stored_tables_and_their_text_are_all_declared(memory):
    memory.observe("Hello.")
    with Snapshot(memory._access) as snapshot:
        ask = snapshot.db.transaction.execute
        stored = {name for (name,) in ask("SELECT name FROM sqlite_master WHERE type = 'table'")}
        undeclared = {
            f"{table.table}.{column}"
            for table in snapshot.db
            for _, column, kind, *_ in ask(f"PRAGMA table_info({table.table})")
            if kind == "TEXT" and column not in {*table.text, *table.iris, *OWN_COLUMNS}
        }

    full_text_index = {name for name in stored if re.match("words|postings", name)}
    assert stored - full_text_index == {table.table for table in Tables(None)}
    assert undeclared == {"settings.name", "settings.value"}


def test_a_table_cannot_be_declared_without_saying_where_its_text_is():
    with pytest.raises(TypeError, match="which of its columns hold users' text"):

        class Notes(Table, table="notes", row=tuple):
            pass
