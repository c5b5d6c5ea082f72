"""This side's own keys. A new private key is stored first; replacing identity.json then brings it into use."""

import re
from pathlib import Path
from typing import Any

import pyrage
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization

from bundle_format import limits
from bundle_format.errors import TrustError
from bundle_format.signatures import PrivateKey, PublicKey
from bundle_format.statements import NAME_PATTERN, Identity, Statement, issue
from shared.files import read_saved, write_atomic
from shared.folders import inner_mode
from shared.home import Home
from shared.messages import Message

IDENTITY = "identity.json"
_KEY_FILE_BYTES = 256 * limits.KIB


class Keyring:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.folder = home.path / "keys"
        self.identity_file = home.path / IDENTITY
        self.age_file = self.folder / "age.txt"

    def exists(self) -> bool:
        return self.identity_file.exists()

    def create(self, name: str) -> Statement:
        check_name(name)
        self.folder.mkdir(mode=inner_mode(), exist_ok=True)
        root = self._generate("root")
        statement = Statement(
            id=PublicKey.of(root).id,
            role=self.home.role,
            name=name,
            version=1,
            root=PublicKey.of(root),
            signing=(PublicKey.of(self._generate("signing")),),
            age=self._generate_age(),
        )
        write_atomic(self.identity_file, Identity((issue(statement, root, root),), statement).to_json())
        return statement

    def identity(self) -> Identity:
        if not self.exists():
            role = self.home.role
            raise TrustError(
                Message(
                    f"{self.home.path} has no keys yet. Run `gapferry {role} init`.",
                    f"{self.home.path} 还没有密钥。请运行 `gapferry {role} init`。",
                )
            )
        return Identity.read(self.identity_file)

    def signing_key(self, statement: Statement) -> PrivateKey:
        public = statement.signing[-1]
        key = _load(self._file("signing", public), public)
        if key is None:
            role = self.home.role
            raise TrustError(
                Message(
                    f"The signing key is missing or damaged. Run `gapferry {role} key rotate signing`.",
                    f"签名密钥丢失或已损坏。请运行 `gapferry {role} key rotate signing`。",
                )
            )
        return key

    def age_identities(self) -> list[Any]:
        """Old ones too, for sticks in flight and for auditing what was sent. Empty when the file is lost."""
        return read_age_identities(self.age_file) if self.age_file.exists() else []

    def holds_age_key(self, statement: Statement) -> bool:
        return any(str(key.to_public()) == statement.age for key in self.age_identities())

    def root_file(self, statement: Statement) -> Path:
        return self._file("root", statement.root)

    def rotate(self, which: str, root_file: Path | None = None) -> Statement:
        """Make a new signing, age or root key. `root_file` is where the root key is, if it is offline."""
        identity = self.identity()
        old = identity.statement
        root = self._root_key(old, root_file)
        if which == "root":
            new_root = self._generate("root")
            return self._advance(identity, root, new_root, root=PublicKey.of(new_root))
        if which == "age":
            return self._advance(identity, root, root, age=self._generate_age())
        return self._advance(identity, root, root, signing=(*old.signing, PublicKey.of(self._generate("signing"))))

    def revoke(self, key: PublicKey, root_file: Path | None = None) -> Statement:
        """Disown one of our signing keys. If it is the one in use, a new one takes its place."""
        identity = self.identity()
        old = identity.statement
        root = self._root_key(old, root_file)
        signing = tuple(other for other in old.signing if other != key)
        if key == old.signing[-1]:
            signing = (*signing, PublicKey.of(self._generate("signing")))
        return self._advance(identity, root, root, signing=signing, revoked=(*old.revoked, key))

    def move_root(self, target: Path) -> Path:
        """Move the root key out of the home, into the folder or new file `target`."""
        statement = self.identity().statement
        key = self._root_key(statement, None)
        if target.is_dir():
            target = target / f"gapferry-{self.root_file(statement).name}"
        if target.exists() or target.resolve().is_relative_to(self.home.path.resolve()):
            raise TrustError(
                Message(
                    f"{target} exists already, or is inside the home. Name a new file on a stick kept for this key.",
                    f"{target} 已存在，或位于数据目录之内。请在专门保管此密钥的 U 盘上指定一个新文件。",
                )
            )
        write_atomic(target, _pem(key), private=True)
        self._root_key(statement, target)
        self.root_file(statement).unlink()
        return target

    def _root_key(self, statement: Statement, path: Path | None) -> PrivateKey:
        path = path or self.root_file(statement)
        key = _load(path, statement.root)
        if key is None:
            raise TrustError(
                Message(
                    f"The root key {statement.root.id[:8]} is not at {path}. "
                    "If it is offline, name its file with --root-key.",
                    f"{path} 不是根密钥 {statement.root.id[:8]}。如果根密钥已离线保管，请用 --root-key 指定其文件。",
                )
            )
        return key

    def _advance(self, identity: Identity, known_root: PrivateKey, new_root: PrivateKey, **changes: Any) -> Statement:
        old = identity.statement
        if old.version >= limits.STATEMENTS:
            raise TrustError(
                Message(
                    f"This identity has changed its keys {old.version} times, which is the limit. Set up a new home.",
                    f"此身份已更换密钥 {old.version} 次，达到上限。请新建数据目录。",
                )
            )
        new = old.model_copy(update={**changes, "version": old.version + 1})
        write_atomic(self.identity_file, Identity((*identity.chain, issue(new, known_root, new_root)), new).to_json())
        for path in set(self.folder.glob("*.pem")) - {self.root_file(new), self._file("signing", new.signing[-1])}:
            path.unlink()
        return new

    def _file(self, use: str, key: PublicKey) -> Path:
        return self.folder / f"{use}-{key.id[:8]}.pem"

    def _generate(self, use: str) -> PrivateKey:
        key = PrivateKey.generate()
        self.folder.mkdir(mode=inner_mode(), exist_ok=True)
        write_atomic(self._file(use, PublicKey.of(key)), _pem(key), private=True)
        return key

    def _generate_age(self) -> str:
        key = pyrage.x25519.Identity.generate()
        lines = "".join(f"{each}\n" for each in [*self.age_identities(), key])
        self.folder.mkdir(mode=inner_mode(), exist_ok=True)
        write_atomic(self.age_file, lines.encode(), private=True)
        return str(key.to_public())


def check_name(name: str) -> None:
    if not re.fullmatch(NAME_PATTERN, name) or re.search("[\ud800-\udfff]", name):
        raise TrustError(
            Message(
                "A name is one line of 1 to 64 characters. Give another.", "名称须为一行 1 至 64 个字符。请另取一个。"
            )
        )


def read_age_identities(path: Path) -> list[Any]:
    """The usable keys in a file as `age-keygen` writes it."""
    found = []
    for line in read_saved(path, _KEY_FILE_BYTES).split("\n"):
        try:
            found.append(pyrage.x25519.Identity.from_str(line.strip()))
        except pyrage.IdentityError:
            continue
    return found


def _pem(key: PrivateKey) -> bytes:
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def _load(path: Path, public: PublicKey) -> PrivateKey | None:
    if not path.is_file():
        return None
    try:
        key = serialization.load_pem_private_key(read_saved(path, _KEY_FILE_BYTES).encode(), None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return None
    return key if isinstance(key, PrivateKey) and PublicKey.of(key) == public else None
