from contextlib import closing
from datetime import UTC, datetime

import pytest

from extranet_agent.gathering.run import gather
from extranet_agent.sources import registry
from extranet_agent.store import log, sources, templates
from extranet_agent.store.database import connect
from shared.spreadsheets import read_rows
from tests.extranet_agent.extraction.templates.pages import (
    day,
    listing,
    notice,
    office,
    publish,
    redesigned_notice,
    title,
)

pytestmark = pytest.mark.slow


class Office:
    def __init__(self, home, db, web):
        self.home, self.db, self.web = home, db, web
        self.source = registry.add(db, home, {"location": web.url("/list/")})

    def gather(self, numbers, **design):
        """The fields of every notice so far, by its number."""
        publish(self.web, numbers, **design)
        gather(self.home, self.db)
        return {int(one.url.rpartition("/")[2].removesuffix(".html")): one.fields for one in log.articles(self.db)}

    def versions(self):
        return [stored.version for stored in templates.of_source(self.db, self.source.id)]

    def health(self):
        return sources.health(self.db, sources.get(self.db, self.source.id), datetime.now(UTC))


@pytest.fixture
def agent(agent_home, web):
    agent_home.write_settings("lists", {"measure_in_browser": False})
    with closing(connect(agent_home)) as db:
        yield Office(agent_home, db, web)


def old_fields(number):
    return {"发布时间": (f"{day(number)} 09:30",), "来源": (office(number),), "索引号": (f"QH-{number:04}",)}


def test_an_address_alone_gives_articles_with_fields(agent):
    assert agent.gather(range(7)) == {number: old_fields(number) for number in range(7)}
    assert (agent.health().source_kind, agent.health().detail, agent.versions()) == ("list", None, [1])


def test_a_template_is_refined_without_a_new_version_and_few_pages_are_kept(agent):
    agent.gather(range(4))
    assert agent.gather(range(16)) == {number: old_fields(number) for number in range(16)}
    assert (agent.health().detail, agent.versions()) == (None, [1])
    assert agent.db.execute("SELECT count(*) FROM template_pages").fetchone()[0] == 10


def test_a_redesign_is_relearned_and_told_and_its_first_pages_catch_up(agent):
    agent.gather(range(6))
    agent.gather(range(7), detail=redesigned_notice)
    assert (agent.health().detail, agent.versions()) == (None, [1])
    fields = agent.gather(range(10), detail=redesigned_notice)
    assert [fields[n] for n in range(6, 10)] == [
        {"成文日期": (day(n),), "发布机构": (office(n),)} for n in range(6, 10)
    ]
    assert fields[5] == old_fields(5)
    assert agent.versions() == [2, 1]
    assert "new design" in log.get(agent.db, agent.health().item()).detail.en


def test_two_designs_at_first_sight_are_no_redesign(agent):
    fields = agent.gather(range(8), detail=lambda n: notice(n) if n % 2 else redesigned_notice(n))
    assert (fields[3], fields[4]["发布机构"]) == (old_fields(3), (office(4),))
    assert (agent.health().detail, agent.versions()) == (None, [2, 1])


def test_headlines_and_counters_round_the_article_do_not_cross(agent):
    def crowded(number):
        links = "".join(f'<p><a href="/x/{n}">{title(number + n)}</a></p>' for n in (30, 31))
        return notice(number).replace("</body>", f"<div><b>今日要闻</b>{links}</div><p>字体：大</p></body>")

    assert agent.gather(range(5), detail=crowded) == {number: old_fields(number) for number in range(5)}


def test_removing_a_source_removes_its_templates_and_pages(agent):
    agent.gather(range(4))
    sources.delete(agent.db, agent.source, datetime.now(UTC))
    assert agent.versions() == []
    assert not agent.db.execute("SELECT 1 FROM template_pages").fetchall()


def test_templates_are_listed_shown_exported_and_forgotten(agent, gapferry, tmp_path):
    def template(*args, **options):
        return gapferry("agent", "template", *args, "--home", agent.home.path, **options)

    agent.gather(range(4))
    assert "来源" in template("list", "--json").rows[0]["fields"]
    assert "{索引号}" in template("show", agent.source.id).stdout
    template("export", agent.source.id, tmp_path / "out.csv")
    heading, *cells = read_rows((tmp_path / "out.csv").read_text("utf-8-sig"))
    assert {row[0]: row[heading.index("来源")] for row in cells} == {title(n): office(n) for n in range(4)}
    template("forget", agent.source.id)
    assert "no such template" in template("show", agent.source.id, exits=1).stderr
    agent.gather(range(4))
    assert agent.versions() == [1]


def test_inspect_fields_saves_a_template_that_reads_other_pages(gapferry, tmp_path):
    files = [tmp_path / f"{number}.html" for number in range(5)]
    for number, file in enumerate(files):
        file.write_text(notice(number).replace("QH-0004", "=1+1"), encoding="utf-8")
    saved, csv = tmp_path / "template.json", tmp_path / "fields.csv"
    rows = gapferry(
        "inspect", "fields", *files[:4], tmp_path / "absent", "--no-browser", "--save", saved, "--json", exits=3
    ).rows
    assert [row["fields"]["来源"] for row in rows[:4]] == [[office(n)] for n in range(4)]
    assert "not a file" in rows[4]["error"]
    assert title(4) in gapferry("inspect", "fields", files[4], "--template", saved, "--csv", csv).stdout
    assert '"\'=1+1"' in csv.read_text("utf-8-sig")


def test_inspect_records_prints_a_line_for_each_page(gapferry, tmp_path):
    (tmp_path / "list.html").write_text(listing(range(3), '<a href="2.html">下一页</a>'), encoding="utf-8")
    (tmp_path / "empty.html").touch()
    full, empty = gapferry(
        "inspect", "records", tmp_path / "list.html", tmp_path / "empty.html", "--json", exits=3
    ).rows
    assert [(record["title"], record["link"]) for record in full["records"]] == [
        (title(n), f"/n/{n}.html") for n in range(3)
    ]
    assert (full["next_page"], empty["records"]) == ("2.html", [])


def test_learning_that_overruns_costs_only_the_fields_and_is_tried_again(agent, monkeypatch):
    monkeypatch.setattr("shared.processes.pool._GLANCE_SECONDS", 0.001)
    agent.home.write_settings("lists", {"learning_seconds": 0.001})
    assert agent.gather(range(4)) == {number: {} for number in range(4)}
    assert "learning_seconds" in agent.health().detail.en
    agent.home.write_settings("lists", {"learning_seconds": 120})
    assert agent.gather(range(4)) == {number: old_fields(number) for number in range(4)}
