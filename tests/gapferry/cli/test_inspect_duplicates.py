import json

import pytest

from gapferry.cli.inspect.documents import read_documents
from shared.errors import InputError
from tests.support.notices import PORT, RAIL, without

ROWS = [
    {"id": 7, "title": "地铁开通", "text": RAIL},
    {"id": "port", "text": PORT},
    {"id": "转载", "title": "地铁要开通了", "text": without(RAIL, 3)},
]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "documents.jsonl"
    path.write_text(LINES, encoding="utf-8")
    return path


def test_each_document_gets_its_first_copys_id(gapferry, file):
    rows = gapferry("inspect", "duplicates", file, "--json").rows
    assert [(row["id"], row["story"]) for row in rows] == [(7, 7), ("port", "port"), ("转载", 7)]
    assert rows[0]["reason"] is None and "phrases" in rows[2]["reason"]


def test_table_puts_reprints_under_their_first_copy(gapferry, file):
    result = gapferry("inspect", "duplicates", file)
    assert [line.split()[:2] for line in result.stdout.splitlines()[1:]] == [["7", "7"], ["7", "转载"], ["port"] * 2]
    assert "Documents: 3. Stories: 2." in result.stderr


def test_bad_lines_are_named_and_the_rest_is_grouped(gapferry, file):
    file.write_text('{"id": 1, "text": \n[]\n' + LINES + '{"id": 7, "text": "again"}\n', encoding="utf-8")
    rows = gapferry("inspect", "duplicates", file, "--json", exits=3).rows
    assert [row["story"] for row in rows] == [None, None, 7, "port", 7, None]
    assert "Line 1 is not a document" in rows[0]["error"] and "same id as line 3" in rows[5]["error"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_file_as_windows_saves_it_reads_the_same(file, encoding):
    file.write_bytes(LINES.replace("\n", "\r\n\r\n").encode(encoding))
    assert [(one.id, one.text) for one in read_documents(file)] == [(row["id"], row["text"]) for row in ROWS]


@pytest.mark.parametrize(
    "content", ["id,title,text\n1,a,b\n", "[" * 100_000, '{"id": 1, "body": "a"}'], ids=["csv", "deep", "keys"]
)
def test_file_without_documents_is_refused_with_an_example(file, content):
    file.write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=r"holds no documents.*like this"):
        read_documents(file)


def test_array_with_a_document_on_each_line_reads_the_same(file):
    file.write_text("[\n" + LINES.replace("\n", ",\n") + "]", encoding="utf-8")
    assert [one.id for one in read_documents(file)] == [row["id"] for row in ROWS]


def test_empty_file_is_refused(file):
    file.write_text("\n")
    with pytest.raises(InputError, match="is empty"):
        read_documents(file)
