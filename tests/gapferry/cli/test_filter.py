"""Filters as the operator meets them: inspect, evaluate, train, and a gathering."""

import json

import pytest
from PIL import Image

from extranet_agent.extraction.filters.labelled import read_labelled
from extranet_agent.extraction.filters.model import FilterError
from extranet_agent.model.stored_lead import LeadState
from extranet_agent.sources import registry
from tests.support.gathering import Agent
from tests.support.site_pages import labelled_folder, listing, notice

WORDS = '[models.words]\nkind = "strings"\nany = ["{}"]\n'


@pytest.fixture
def labelled(tmp_path):
    return labelled_folder(tmp_path / "pages")


@pytest.fixture
def agent(agent_home, web):
    with Agent(agent_home, web) as opened:
        yield opened


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def test_inspect_answers_for_each_page_in_order_past_a_missing_one(gapferry, labelled, tmp_path):
    files = [labelled / "keep/0.html", tmp_path / "gone.html", labelled / "drop/0.html"]
    rows = gapferry("inspect", "pages", *files, "--json", exits=3).rows
    assert [row.get("target") for row in rows] == [True, None, False]
    assert "gone.html" in rows[1]["error"] and "many dates" in rows[2]["reason"]


def test_inspect_fuses_examples_with_a_filter_file(gapferry, labelled, tmp_path):
    lines = [json.dumps({"file": f"pages/keep/{number}.html"}) for number in range(3)]
    options = ["--examples", written(tmp_path / "examples.jsonl", "\n".join(lines))]
    options += ["--filter", written(tmp_path / "f.toml", WORDS.format("第4号"))]
    files = [labelled / name for name in ("keep/4.html", "keep/5.html", "drop/0.html")]
    assert [row["target"] for row in gapferry("inspect", "pages", *files, *options, "--json").rows] == [1, 0, 0]


def test_evaluate_drafts_models_plots_them_and_saves_a_filter_that_works(gapferry, labelled, tmp_path):
    plot, saved = tmp_path / "plot.png", tmp_path / "通知.toml"
    rows = gapferry("agent", "filter", "evaluate", labelled, "--plot", plot, "--save", saved, "--json").rows
    assert {"tag", "subtree", "strings", "links", "similarity", "classifier", "detail"} < {row["keep"] for row in rows}
    [best] = [row for row in rows if row["recommended"]]
    assert best["precision"] == best["recall"] == 1 and best["milliseconds"] > 0
    with Image.open(plot) as picture:
        assert picture.width > 1000
    files = [written(tmp_path / "a.html", notice(40)), written(tmp_path / "b.html", listing(40))]
    assert [row["target"] for row in gapferry("inspect", "pages", *files, "--filter", saved, "--json").rows] == [1, 0]
    again = gapferry("agent", "filter", "evaluate", labelled, "--plot", plot, "--save", saved, exits=1)
    assert "exists already" in again.stderr


def test_evaluate_improves_on_the_operators_filter_and_keeps_its_comments(gapferry, labelled, tmp_path):
    assert "classifier" in gapferry("agent", "filter", "train", labelled, tmp_path / "c.json").stdout
    trained = '# Ours\n[models.trained]\nkind = "classifier"\nfile = "c.json"\n'
    own = written(tmp_path / "own.toml", trained + WORDS.format("第4号"))
    (labelled / "keep/folder.html").mkdir()
    options = ["--filter", own, "--plot", tmp_path / "plot.svg", "--save", tmp_path / "new.toml"]
    result = gapferry("agent", "filter", "evaluate", labelled, *options, exits=3)
    lines = {line.split("  ")[0]: line for line in result.stdout.splitlines()}
    assert "16.7%" in lines["words and trained"] and "yours" in lines["words and trained"]
    assert "recommended" in lines["trained"] and "folder.html" in result.stderr
    saved = (tmp_path / "new.toml").read_text(encoding="utf-8")
    assert "# Ours" in saved and saved.index('keep = "trained"') < saved.index("[models")


def test_labels_read_as_excel_saves_them_and_a_wrong_row_is_named(labelled):
    path = labelled / "labels.csv"
    path.write_bytes(
        "标注;;\r\n\r\n文件;网址;目标\r\nkeep\\0.html;https://a.example/1;是\r\n;;\r\ndrop/0.html;;FALSE\r\n".encode(
            "gbk"
        )
    )
    assert [(page.path.is_file(), page.target) for page in read_labelled(path)] == [(True, True), (True, False)]
    with pytest.raises(FilterError, match="row 3"):
        read_labelled(written(path, "file,target\na.html,yes\nb.html,maybe"))
    with pytest.raises(FilterError, match="both pages"):
        read_labelled(labelled / "keep")


def test_a_dropped_page_is_listed_with_its_reason_and_can_be_recovered(agent, web, gapferry, tmp_path):
    wanted, other = web.put("/1.html", notice(1)), web.put("/2.html", notice(2))
    agent.follow(wanted, other, filter_file=str(written(tmp_path / "f.toml", WORDS.format("第1号"))))
    assert agent.gather().dropped == 1 and agent.urls() == [wanted]
    home = ("--home", agent.home.path)
    [row] = gapferry("agent", "lead", "list", "--state", "dropped", *home, "--json").rows
    assert row["url"] == other and "[words] It does not contain “第1号”" in row["reason"]
    gapferry("agent", "lead", "retry", other, *home)
    assert agent.gather().articles == 1 and agent.urls() == [wanted, other]


def test_a_mended_filter_judges_its_dropped_pages_again(agent, web, gapferry, tmp_path):
    urls = [web.put(f"/{number}.html", notice(number)) for number in (1, 2)]
    path = written(tmp_path / "f.toml", WORDS.format("招聘启事"))
    agent.follow(*urls, filter_file=str(path))
    assert agent.gather().dropped == 2
    agent.follow(filter_file=str(written(path, WORDS.format("第2号"))))
    assert ": 2." in gapferry("agent", "filter", "rejudge", "news", "--home", agent.home.path).stdout
    agent.gather()
    assert agent.urls() == urls[1:] and agent.lead(urls[0]).state is LeadState.DROPPED


def test_a_broken_filter_stops_only_its_source_and_loses_nothing(agent, web, tmp_path):
    first, second = web.put("/1.html", notice(1)), web.put("/2.html", notice(2))
    path = written(tmp_path / "f.toml", 'keep = "detial"')
    agent.follow(first, filter_file=str(path))
    agent.follow(second, name="other")
    assert any("detial" in problem.en for problem in agent.gather().problems) and agent.urls() == [second]
    written(path, 'keep = "detail" # mended')
    agent.gather()
    assert agent.urls() == [first, second]


def test_a_lead_waits_while_its_filter_is_missing(agent, web, tmp_path):
    url, path = web.put("/1.html", status=500), written(tmp_path / "f.toml", 'keep = "detail"')
    agent.follow(url, filter_file=str(path))
    agent.gather()
    web.put("/1.html", notice(1))
    path.unlink()
    assert agent.gather(hours=2).postponed == 1
    written(path, 'keep = "detail"')
    assert agent.gather(hours=2).articles == 1


def test_a_source_is_not_added_with_a_broken_filter(agent, web, tmp_path):
    values = {"location": web.put("/feed.xml", ""), "filter_file": str(written(tmp_path / "f.toml", "keep = 1"))}
    with pytest.raises(FilterError):
        registry.add(agent.db, agent.home, values)
    assert not registry.matching(agent.db, values["location"])
