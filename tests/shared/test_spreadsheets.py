"""CSV that Excel opens safely, and CSV as it saves it."""

import pytest

from shared.spreadsheets import csv_bytes, read_rows


def test_csv_runs_no_formula_and_reads_back():
    rows = [["=1+1", " @x", "＝2", "a;=b", '通知 "一"\n二']]
    written = csv_bytes(rows)
    assert written.startswith(b'\xef\xbb\xbf"\'=1+1","\' @x"')
    assert read_rows(written.decode("utf-8-sig")) == rows


@pytest.mark.parametrize("text", ["a;b\n\n1,5;2\n", "a\tb\n\t\n1,5\t2\n", 'a, b\n,\n"1,5", 2\n'])
def test_csv_reads_with_any_separator(text):
    assert read_rows(text) == [["a", "b"], [], ["1,5", "2"]]
