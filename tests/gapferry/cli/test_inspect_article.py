import json

from tests.support.articles import HEADLINE, STORY, chinese, page


def test_a_page_saved_as_gbk_is_shown(gapferry, tmp_path):
    saved = tmp_path / "通知.html"
    saved.write_bytes(chinese(byline="2026年3月5日 09:30 来源：河湾日报").encode("gbk"))
    shown = gapferry("inspect", "article", saved, "--zone", "Asia/Shanghai").stdout
    assert f"Title: {HEADLINE}\nPublished: 2026-03-05 09:30+08:00\nOrigin: 河湾日报\n" in shown
    assert STORY[2] in shown


def test_a_bad_page_in_a_batch_costs_only_its_own_line(gapferry, tmp_path):
    (tmp_path / "good.html").write_text(chinese(within='<img src="a.jpg">'), encoding="utf-8")
    (tmp_path / "gone.html").write_text(page("", title="404 Not Found"))
    rows = [{"file": f"{name}.html", "url": "https://news.example/"} for name in ("missing", "gone", "good")]
    (tmp_path / "list").write_text("\n".join(map(json.dumps, rows)))
    missing, gone, good = gapferry("inspect", "article", "--batch", tmp_path / "list", "--json", exits=3).rows
    assert "missing.html" in missing["error"]
    assert gone["obstacle"] == "not-found"
    assert (good["text"], good["pictures"]) == ("\n".join(STORY), ["https://news.example/a.jpg"])


def test_an_unknown_zone_is_refused(gapferry, tmp_path):
    refusal = gapferry("inspect", "article", tmp_path / "a.html", "--zone", "Beijing", exits=1)
    assert "Asia/Shanghai" in refusal.stderr
