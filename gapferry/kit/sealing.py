"""Signing a kit's list of checksums, and checking that signature. Stock `sha256sum` and `openssl` read both."""

from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from bundle_format.signatures import PublicKey
from gapferry.kit.install import KEY, SIGNATURE, SUMS, Refusal, check_files, checksum_of, files_in, hash_file
from gapferry.kit.targets import KitError
from shared.files import read_limited, read_saved, write_atomic
from shared.messages import Message

_KEY_BYTES = 1 << 16
_SUMS_BYTES = 1 << 20


def new_key(path: Path) -> None:
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomic(path, Ed25519PrivateKey.generate().private_bytes(*form), private=True)


def load_key(path: Path) -> Ed25519PrivateKey:
    try:
        key = serialization.load_pem_private_key(read_saved(path, _KEY_BYTES).encode(), None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise KitError(
            Message(
                f"{path} is not an Ed25519 private key. Give the file made for the first kit, or a new name.",
                f"{path} 不是 Ed25519 私钥。请给出制作第一个安装包时生成的文件，或一个新的文件名。",
            )
        )
    return key


def seal(kit: Path, key: Ed25519PrivateKey) -> str:
    """Returns the checksum that is to cross on paper."""
    (kit / KEY).write_bytes(PublicKey.of(key).pem())
    sums = "".join(f"{hash_file(kit / name)}  {name}\n" for name in sorted(files_in(kit))).encode()
    (kit / SUMS).write_bytes(sums)
    (kit / SIGNATURE).write_bytes(key.sign(sums))
    return checksum_of(sums)


def verify(kit: Path, public_key: Path) -> str:
    """Returns the kit's checksum. Raises KitError unless that key signed exactly these files."""
    try:
        key = serialization.load_pem_public_key(read_saved(public_key, _KEY_BYTES).encode())
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise KitError(
            Message(
                f"{public_key} is not a kit's public key. Give the {KEY} of a kit that you trust.",
                f"{public_key} 不是安装包的公钥。请给出一个可信安装包中的 {KEY}。",
            )
        )
    sums = read_limited(kit / SUMS, _SUMS_BYTES)
    try:
        key.verify(read_limited(kit / SIGNATURE, _KEY_BYTES), sums)
        check_files(kit, sums)
    except InvalidSignature as error:
        raise KitError(
            Message(
                f"The kit was not signed by the key in {public_key}. Do not install it; tell the security officer.",
                f"安装包不是由 {public_key} 中的密钥签名的。请勿安装，并报告安全员。",
            )
        ) from error
    except Refusal as error:
        raise KitError(Message(*error.args)) from error
    return checksum_of(sums)
