"""Bearer tokens, kept as hashes in the database of the tenant that they open.

A secret is `doxa.<tenant in base64url>.<random>`, so it says where to look for its hash. Tokens are
no part of a memory: they make no revision, and no copy, backup or export holds them.
"""

from __future__ import annotations

import hashlib
import re
import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode

from doxa.model.enums import Right, Sensitivity
from doxa.model.errors import InputError, NotFoundError
from doxa.model.records import Token
from doxa.model.rows import TokenRow
from doxa.model.terms import new_id
from doxa.model.time import moment
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.writer import Writer

# With this many, a fast hash is enough: there is nothing to guess.
_RANDOM_BYTES = 32
_SECRET = re.compile(r"doxa\.([\w-]+)\.[\w-]+", re.ASCII)
# Servers and proxies commonly refuse a header of over 8 KB.
_LONGEST_SECRET = 4096


def create(
    access: Access, source: str, clearance: Sensitivity, right: Right, relay: bool
) -> tuple[Token, str]:
    place = urlsafe_b64encode(access.tenant.encode()).decode().rstrip("=")
    secret = f"doxa.{place}.{secrets.token_urlsafe(_RANDOM_BYTES)}"
    if len(secret) > _LONGEST_SECRET:
        raise InputError("This tenant's name is too long to fit in a token")
    with Writer(access, "create_token") as writer:
        row = TokenRow(
            new_id("t"), _hash(secret), source, clearance.value, right.value, writer.now, relay
        )
        writer.db.tokens.insert([row])
    return _present(row, access), secret


def listing(access: Access) -> list[Token]:
    with Snapshot(access) as snapshot:
        rows = sorted(snapshot.db.tokens.all(), key=lambda row: row.created_at)
    return [_present(row, access) for row in rows]


def revoke(access: Access, id: str) -> None:
    # Looked up first, since even a write that fails would leave a file for a misspelt tenant.
    if all(token.id != id for token in listing(access)):
        raise NotFoundError(f"The tenant {access.tenant!r:.80} has no token with that id")
    with Writer(access, "revoke_token") as writer:
        writer.db.tokens.delete(id=id)


def tenant_of(secret: str) -> str | None:
    """The tenant that a secret claims to be for, if it has the form of one."""
    if len(secret) > _LONGEST_SECRET or not (found := _SECRET.fullmatch(secret)):
        return None
    try:
        return urlsafe_b64decode(found[1] + "==").decode()
    except ValueError:
        return None


def find(access: Access, secret: str) -> Token | None:
    with Snapshot(access) as snapshot:
        row = snapshot.db.tokens.find(hash=_hash(secret))
    return None if row is None else _present(row, access)


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _present(row: TokenRow, access: Access) -> Token:
    clearance, right = Sensitivity(row.clearance), Right(row.permits)
    return Token(
        row.id, access.tenant, row.source, clearance, right, moment(row.created_at), row.relays
    )
