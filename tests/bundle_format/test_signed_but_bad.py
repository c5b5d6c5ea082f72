"""Bundles that a faulty or compromised agent signs with its real key."""

import hashlib
import io
import json
import tarfile
import tracemalloc

import pytest
import zstandard

from bundle_format import archive, signatures
from bundle_format.keyring import Keyring
from tests.support.ferry import said


@pytest.fixture
def genuine(agent, portal):
    agent.home.write_settings("ferry", {"encrypt": False, "parity_percent": 0})
    return agent.ship("a", "b")


def resign(agent, exported, packed=None, volume=(), **fields):
    """Replace the volume, or fields of its entry or of the head, and sign the result."""
    path = exported.path / "v0001.zst"
    path.write_bytes(packed or path.read_bytes())
    head = exported.head.model_dump(mode="json") | fields
    head["volumes"][0] |= {"packed": path.stat().st_size, **dict(volume)}
    sums = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in exported.path.glob("[tv]*")]
    signed = signatures.encode(signatures.BUNDLE_TYPES["agent"], "".join([json.dumps(head), "\n", *sums]).encode())
    for file in exported.path.glob("head.*"):
        file.write_bytes(signatures.sign(Keyring(agent.home).signing_key(agent.statement), signed))


def members_of(exported):
    data = zstandard.decompress((exported.path / "v0001.zst").read_bytes())
    with tarfile.open(fileobj=io.BytesIO(data)) as tar:
        return [(member.name, tar.extractfile(member).read()) for member in tar]


def tar_of(members):
    parts = (
        name.tobuf()
        if isinstance(name, tarfile.TarInfo)
        else archive.header(name, len(data)) + data + archive.padding(len(data))
        for name, data in members
    )
    return b"".join(parts) + archive.END


def link(name):
    member = tarfile.TarInfo(name)
    member.type, member.linkname = tarfile.SYMTYPE, "../settings.toml"
    return member


def in_records(old, new):
    return lambda members: [(members[0][0], members[0][1].replace(old, new, 1)), *members[1:]]


def assert_refused(portal, exported, cause):
    report = portal.take(exported)
    assert (report.status, portal.state()) == ("refused", ({}, set(), ()))
    assert cause in said(report)
    assert not (portal.home.path / "staging").exists()


def test_the_forgery_itself_is_sound(agent, portal, genuine):
    resign(agent, genuine, zstandard.compress(tar_of(members_of(genuine))))
    assert (portal.take(genuine).status, portal.names()) == ("done", "ab")


TARS = {
    "link": (lambda members: [*members[:2], (link(members[2][0]), b"")], "not a plain file"),
    "path": (lambda members: [*members[:2], ("../" + members[2][0], members[2][1])], "not a plain file"),
    "repeated member": (lambda members: [*members[:2], *members[1:]], "repeated"),
    "extra member": (lambda members: [*members, ("0" * 64, b"hidden")], "does not end"),
    "missing blob": (lambda members: members[:2], "a blob is missing"),
    "wrong blob": (lambda members: [*members[:2], (members[2][0], b"other")], "does not match its hash"),
    "sequence out of range": (in_records(b'"sequence":2', b'"sequence":3'), "out of range"),
    "item of another url": (in_records(b"example/a", b"example/z"), "does not match its envelope"),
    "deep record": (in_records(b'"data":{', b'"data":{"x":' + b"[" * 9000 + b"]" * 9000 + b","), "breaks the format"),
    "huge record": (in_records(b'"data":{', b'"data":{"x":"' + b"x" * (1 << 20) + b'",'), "over the size limit"),
}


@pytest.mark.parametrize("fault", TARS)
def test_a_bad_tar_is_refused(agent, portal, genuine, fault):
    change, cause = TARS[fault]
    tar = tar_of(change(members_of(genuine)))
    resign(agent, genuine, zstandard.compress(tar), {"unpacked": len(tar)})
    assert_refused(portal, genuine, cause)


@pytest.mark.parametrize(
    ("change", "error_bytes", "cause"),
    [
        (lambda packed: packed[:-9], 0, "cut short"),
        (lambda packed: packed + zstandard.compress(b"hidden"), 0, "something follows"),
        (lambda packed: packed, -512, "more than its signed size"),
        (lambda packed: packed, 512, "does not end"),
    ],
    ids=["cut frame", "second frame", "size too small", "size too large"],
)
def test_a_bad_frame_or_a_false_size_is_refused(agent, portal, genuine, change, error_bytes, cause):
    packed = change((genuine.path / "v0001.zst").read_bytes())
    resign(agent, genuine, packed, {"unpacked": genuine.head.volumes[0].unpacked + error_bytes})
    assert_refused(portal, genuine, cause)


@pytest.mark.parametrize(("window_log", "cause"), [(20, "does not match its hash"), (25, "window")])
def test_a_bomb_is_refused_in_bounded_memory(agent, portal, genuine, window_log, cause):
    records, (digest, _), _ = members_of(genuine)
    tar = tar_of([records, (digest, bytes(64 << 20))])
    parameters = zstandard.ZstdCompressionParameters.from_level(1, window_log=window_log)
    resign(
        agent, genuine, zstandard.ZstdCompressor(compression_params=parameters).compress(tar), {"unpacked": len(tar)}
    )
    # The first import loads the segmenter and its tables.
    assert_refused(portal, genuine, cause)
    tracemalloc.start()
    portal.take(genuine)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16 << 20


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"format": 2}, "Upgrade Gapferry"),
        ({"algorithm": "none"}, "breaks the format"),
        ({"sender": "0" * 32}, "another sender"),
        ({"range": [0, 9]}, "do not add up"),
        ({"export": 7}, "history"),
        ({"encrypted": True}, "list of files"),
        ({"volume": {"unpacked": 2 << 30}}, "unpacked"),
        ({"counts": {"retraction": 2}}, "counts"),
    ],
    ids=str,
)
def test_a_bad_head_is_refused(agent, portal, genuine, fields, cause):
    resign(agent, genuine, **fields)
    assert_refused(portal, genuine, cause)
