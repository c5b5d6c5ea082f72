"""Signed files: the signature, then DSSE's pre-authentication encoding of a typed payload."""

import hashlib
import json
from typing import Annotated, Any, Literal, TypeVar

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import BaseModel, ConfigDict, Field

from bundle_format import limits
from bundle_format.errors import BundleError
from shared.home import Role
from shared.messages import Message

TRUST_TYPE = "application/vnd.gapferry.trust"
BUNDLE_TYPES: dict[Role, str] = {
    "agent": "application/vnd.gapferry.inbound",
    "portal": "application/vnd.gapferry.return",
}
"""By the role of the sender."""

PrivateKey = Ed25519PrivateKey
Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
ShortHash = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]


class Strict(BaseModel):
    """Something signed. It holds exactly what its format number promises."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")


AnyStrict = TypeVar("AnyStrict", bound=Strict)


class PublicKey(Strict):
    """The algorithm and the signature's length belong to the key. No file on a stick can choose them."""

    algorithm: Literal["ed25519"]
    public: Hash

    @classmethod
    def of(cls, key: PrivateKey) -> "PublicKey":
        return cls(algorithm="ed25519", public=key.public_key().public_bytes_raw().hex())

    @property
    def id(self) -> str:
        return hashlib.sha256(f"{self.algorithm}:{self.public}".encode()).hexdigest()[:32]

    @property
    def signature_bytes(self) -> int:
        return 64

    def signed_part(self, raw: bytes) -> bytes | None:
        """The bytes after the signature, if this key signed them."""
        signature, signed = raw[: self.signature_bytes], raw[self.signature_bytes :]
        try:
            self._key().verify(signature, signed)
        except InvalidSignature:
            return None
        return signed

    def pem(self) -> bytes:
        return self._key().public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)

    def _key(self) -> Ed25519PublicKey:
        return Ed25519PublicKey.from_public_bytes(bytes.fromhex(self.public))


def type_prefix(payload_type: str) -> bytes:
    return f"DSSEv1 {len(payload_type)} {payload_type} ".encode()


def encode(payload_type: str, payload: bytes) -> bytes:
    return type_prefix(payload_type) + f"{len(payload)} ".encode() + payload


def sign(key: PrivateKey, signed: bytes) -> bytes:
    return key.sign(signed) + signed


def decode(payload_type: str, signed: bytes) -> bytes:
    """Raises ValueError for another type or a false length."""
    payload = signed.removeprefix(type_prefix(payload_type)).partition(b" ")[2]
    if encode(payload_type, payload) != signed:
        raise ValueError(f"it is not a well-formed {payload_type} message")
    return payload


def parse_line(model: type[AnyStrict], line: bytes) -> AnyStrict:
    """Raises BundleError for a newer format, and ValueError for anything that two readers might read differently."""
    try:
        fields = json.loads(line.decode(), object_pairs_hook=_without_repeats)
    except RecursionError as error:
        raise ValueError("its JSON is nested too deeply") from error
    found = fields.get("format") if isinstance(fields, dict) else None
    if type(found) is not int or not 1 <= found <= limits.NUMBER:
        raise ValueError("it has no format number")
    if found > limits.FORMAT:
        raise newer_format(found)
    return model.model_validate_json(line)


def newer_format(found: int) -> BundleError:
    return BundleError(
        Message(
            f"It has format {found}, and this Gapferry reads format {limits.FORMAT}. Upgrade Gapferry on this side.",
            f"其格式版本为 {found}，而本程序只能读取版本 {limits.FORMAT}。请升级本端的 Gapferry。",
        )
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) != len(pairs):
        raise ValueError("a JSON name is repeated")
    return fields
