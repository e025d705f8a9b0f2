"""Ed25519 signatures and keyed seals, both from one secret."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence


class Signer:
    def __init__(self, secret: bytes) -> None:
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        self._key = Ed25519PrivateKey.from_private_bytes(hashlib.sha256(b"sign" + secret).digest())
        self._sealing_key = hashlib.sha256(b"seal" + secret).digest()
        self.public_key = self._key.public_key().public_bytes_raw().hex()

    def sign(self, message: bytes) -> str:
        return self._key.sign(message).hex()

    def seal(self, content: Sequence[object]) -> int:
        """A number that only the secret's holder can make, and so no guess can be tried against."""
        mac = hashlib.blake2b(canonical(content), digest_size=8, key=self._sealing_key)
        return int.from_bytes(mac.digest(), signed=True)


def filled(fields: Mapping[str, object]) -> dict[str, object]:
    """Less what is empty, so that a later release can add a field and break no signature."""
    return {name: value for name, value in fields.items() if value not in (None, (), [], {})}


def canonical(content: Sequence[object]) -> bytes:
    return _encode(content).encode()


_encode = json.JSONEncoder(separators=(",", ":"), sort_keys=True, check_circular=False).encode


def is_signed(message: bytes, signature: str, public_key: str) -> bool:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(public_key))
        key.verify(bytes.fromhex(signature), message)
    except (InvalidSignature, TypeError, ValueError):
        return False
    return True
