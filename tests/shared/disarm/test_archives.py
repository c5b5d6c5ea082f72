import struct

import pytest

from shared.disarm import archives, filetypes
from shared.disarm.disarmer import Disarmer
from shared.disarm.settings import Disarming
from shared.disarm.verdicts import Admitted
from tests.support.clamav import MARKER, running_clamd
from tests.support.documents import docx_bytes, pdf_bytes, zip_bytes
from tests.support.old_files import rar_bytes, seven_zip_bytes

LIST = "张三 李四".encode()


def outcomes(files):
    return {
        f"{file.archive}|{file.name}": file.verdict.media_type
        if isinstance(file.verdict, Admitted)
        else file.verdict.reason.en
        for file in files
    }


@pytest.mark.parametrize("pack", [zip_bytes, rar_bytes])
def test_one_bad_member_holds_back_only_itself(disarmer, pack):
    archive = pack({"材料/通知.pdf": pdf_bytes(), "../../安装.exe": b"MZ\x90", "表.docx": docx_bytes("甲")})
    assert outcomes(disarmer.files("a", archive)) == {
        "a/材料|通知.pdf": filetypes.PDF,
        "a|安装.exe": "It is a program.",
        "a|表.docx": filetypes.DOCX,
    }


def test_a_7z_is_opened_whatever_the_locale(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    with Disarmer(Disarming()) as disarmer:
        [file] = disarmer.files("a.7z", seven_zip_bytes("名单.txt", LIST))
    assert (file.archive, file.name, file.original) == ("a.7z", "名单.txt", LIST)


def test_a_7z_that_the_windows_build_cannot_read_is_not_called_damaged():
    assert "On Windows" in archives.trouble_of("(-1, b'LZMA codec is unsupported')").en


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_names_that_do_not_say_their_encoding_are_read(disarmer, encoding):
    name = "申报材料/附件1：汇总表.txt".encode(encoding)
    archive = zip_bytes({"x" * len(name): LIST, "__MACOSX/._a": b"\0\5"}).replace(b"x" * len(name), name)
    assert outcomes(disarmer.files("a.zip", archive)) == {"a.zip/申报材料|附件1：汇总表.txt": filetypes.TEXT}


def test_one_level_of_nesting_is_opened(disarmer):
    archive = zip_bytes({"b.rar": rar_bytes({"名单.txt": LIST, "c.zip": zip_bytes({"深.txt": LIST})})})
    found = outcomes(disarmer.files("a.zip", archive))
    assert found.pop("a.zip/b.rar|名单.txt") == filetypes.TEXT
    assert "within another" in found.pop("a.zip/b.rar|c.zip")
    assert not found


REFUSED = {
    "zip bomb": (zip_bytes({"a.txt": bytes(3 << 20)}), "limits"),
    "7z bomb": (seven_zip_bytes("a.txt", bytes(3 << 20)), "limits"),
    "crowd": (rar_bytes({f"{number}.txt": LIST for number in range(11)}), "limits"),
    "cut zip": (zip_bytes({"a.txt": LIST})[:-30], "damaged"),
    "cut 7z": (seven_zip_bytes("a.txt", LIST)[:-30], "damaged"),
    "7z with a wrong checksum": (seven_zip_bytes("a.txt", LIST).replace(LIST, LIST[::-1]), "not all of it"),
    "only a folder": (zip_bytes({"a/": b""}), "no file"),
    "OpenDocument": (zip_bytes({"mimetype": "application/vnd.oasis.opendocument.text"}), "cannot be checked"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_archive_that_cannot_be_opened_is_withheld_whole(disarmer, name):
    data, reason = REFUSED[name]
    [file] = disarmer.files("a", data)
    assert reason in file.verdict.reason.en
    assert (file.name, file.original) == ("a", data)


def test_inner_archives_share_the_limit(disarmer):
    inner = zip_bytes({"a.txt": b"a" * (3 << 19)})
    found = outcomes(disarmer.files("a", zip_bytes({"1.zip": inner, "2.zip": inner})))
    assert found["a/1.zip|a.txt"] == filetypes.TEXT
    assert "limits" in found["a|2.zip"]


def test_a_member_that_understates_its_size_is_not_inflated(disarmer):
    archive = zip_bytes({"a.txt": bytes(8 << 20), "b.txt": LIST})
    found = outcomes(disarmer.files("a", archive.replace(struct.pack("<I", 8 << 20), struct.pack("<I", 9))))
    assert set(found) == {"a|b.txt", "|a"}


@pytest.mark.parametrize("pack", [zip_bytes, rar_bytes])
def test_a_damaged_member_keeps_the_archive_for_an_administrator(disarmer, pack):
    whole = pack({"好.txt": LIST, "坏.txt": bytes(range(256))})
    archive = whole.replace(b"efgh", b"EFGH") if pack is zip_bytes else whole[:-100]
    found = outcomes(disarmer.files("a", archive))
    assert found.pop("a|好.txt") == filetypes.TEXT
    assert "not all of it" in found.pop("|a")
    assert not found


@pytest.mark.parametrize("pack", [zip_bytes, rar_bytes])
def test_a_member_with_one_wrong_byte_does_not_cross(disarmer, pack):
    damaged = bytearray(pack({"bad.txt": b"pay 100 yuan", "good.txt": LIST}))
    damaged[damaged.index(b"bad.txt") + len("bad.txt") + 4] ^= 4
    found = outcomes(disarmer.files("a", bytes(damaged)))
    assert found.pop("a|good.txt") == filetypes.TEXT
    assert "not all of it" in found.pop("|a")
    assert not found


def test_a_locked_zip_says_so(disarmer):
    archive = bytearray(zip_bytes({"a.txt": LIST}))
    archive[archive.index(b"PK\1\2") + 8] |= 1
    assert "password" in outcomes(disarmer.files("a", bytes(archive)))["|a"]


def test_a_virus_in_one_member_holds_back_only_that_member(tmp_path):
    with running_clamd(tmp_path) as address, Disarmer(Disarming(clamd=address)) as scanning:
        found = outcomes(scanning.files("a", zip_bytes({"好.txt": LIST, "坏.txt": b"notice " + MARKER})))
    assert found["a|好.txt"] == filetypes.TEXT
    assert "virus" in found["a|坏.txt"]


@pytest.mark.parametrize(
    ("name", "url", "start", "expected"),
    [
        ("forms.zip", "http://a.example/get?id=1", b"PK\3\4", "forms.zip"),
        ("报名表", "http://a.example/1.XLS?v=2", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "报名表.xls"),
        ("forms.exe", "http://a.example/a.exe", b"PK\3\4", "forms.exe.zip"),
        ("setup.exe", "http://a.example/setup.exe", b"MZ", "setup.exe.bin"),
    ],
)
def test_a_released_file_keeps_a_name_that_fits_its_bytes(name, url, start, expected):
    assert filetypes.released_name(name, url, start) == expected
