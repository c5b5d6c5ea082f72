import io
import subprocess
from datetime import timedelta
from unittest.mock import patch

import docx
import pypdfium2
import pytest
from django.contrib.auth.models import Group
from django.utils import timezone
from lxml import html

from bundle_format.payloads.article import Retraction
from intranet_sync.library.models import Article, Source
from intranet_sync.library.upkeep.curation import limit_source
from intranet_sync.library.upkeep.expiry import expire
from intranet_sync.operations.digests import write_draft
from intranet_sync.people.digests import editing
from intranet_sync.people.digests.drafting import redraft
from intranet_sync.people.digests.office import Heading, Section, set_up
from intranet_sync.people.digests.page import make_page, page_of
from intranet_sync.people.digests.word import word_file
from intranet_sync.people.models import Issue, IssueItem
from shared.errors import InputError
from tests.support.library import stored
from tests.support.morning import TOLD, ferry, notice, report, word_text
from tests.support.needs import program
from tests.support.news import due_in, grant
from tests.support.old_files import rtf_bytes
from tests.support.portal import agree, chromium, notices, served, submit, texts, visiting


def drafted(home):
    """Each section's items, by the last part of their URLs, without a report's number."""
    sections = page_of(redraft(home)).sections
    return {name[2:]: [one.item.url.rpartition("/")[2].rstrip("-123") for one in entries] for name, entries in sections}


def publish(home):
    draft = redraft(home)
    return editing.publish(draft.id, editing.wording_of(page_of(draft)))


def number(name):
    return stored(f"https://news.example/{name}").id


def test_the_draft_needs_no_set_up_and_tells_each_event_once(each_database, portal_home, tmp_path):
    assert write_draft(portal_home, tmp_path / "empty.docx").items == 0
    ferry(portal_home, *TOLD, notice(), notice("later", 60))
    assert drafted(portal_home) == {
        "政策通知": ["later"],
        "近期截止": ["grant"],
        "新闻要览": ["quake", "tea", "other-quake"],
        "外媒报道": ["strike"],
    }
    assert write_draft(portal_home, tmp_path / "要情.docx", appendix=True, actor="wang").fits
    text = word_text((tmp_path / "要情.docx").read_bytes())
    assert text.startswith(f"每日要情\n{timezone.localdate().year}年第1期\n办公室\t")
    page, appendix = text.split("附件：全文")
    assert "日前将申报书报送市科技局。" in page and "等3家" in page and "各区县" not in page
    assert "各区县科技局" in appendix
    assert docx.Document(tmp_path / "要情.docx").core_properties.author == "办公室"
    with pytest.raises(InputError, match="cannot be written"):
        write_draft(portal_home, tmp_path / "missing" / "a.docx")


def test_the_next_issue_has_what_arrived_since_and_only_events_that_moved_on(portal_home):
    ferry(portal_home, "quake-1", "quake-2", "tea", notice())
    publish(portal_home)
    with patch("django.utils.timezone.now", return_value=timezone.now() - timedelta(days=2)):
        ferry(
            portal_home, report("again", "四川松岭地震3人死亡", "松岭县地震中有3人死亡，救援队伍仍在震区。"), "strike-1"
        )
    ferry(portal_home, report("copy", *TOLD["tea"]))
    assert drafted(portal_home) == {"外媒报道": ["strike"]}
    assert publish(portal_home).number == 2
    ferry(
        portal_home,
        report("toll-1", "四川松岭地震死亡人数升至21人", "松岭县6.1级地震已造成21人死亡，救援队伍继续在震区搜救。"),
        report("toll-2", "四川松岭地震已致21人死亡", "救援队伍在震区倒塌房屋中又发现遇难者，松岭地震死亡21人。"),
    )
    assert drafted(portal_home) == {"新闻要览": ["toll"]}
    with patch("django.utils.timezone.now", return_value=timezone.now() + timedelta(days=4)):
        assert drafted(portal_home)["近期截止"] == ["grant"]


def test_the_office_defines_sections_and_the_english_form(portal_home, person):
    ferry(portal_home, *TOLD)
    administrator = person("a", "administrator")
    form = administrator.get("/digest/settings/")
    typed = {"name-4": "Quakes", "terms-4": "地震", "place-4": "0", "language": "en", "office": "Research Office"}
    submit(administrator, form, "Save", **typed)
    page = page_of(redraft(portal_home))
    assert [(name, len(entries)) for name, entries in page.sections] == [
        ("Quakes", 2),
        ("新闻要览", 1),
        ("外媒报道", 1),
    ]
    assert word_text(word_file(page)).startswith("Daily Digest\nNo. 1 of")
    with pytest.raises(InputError, match="name of its own"):
        set_up(Heading(), [Section("a", "news", 1)] * 2, [], actor=None)
    with pytest.raises(InputError, match="left out: 震"):
        set_up(Heading(), [Section("a", "news", 1, "地|" * 32 + "震")], [], actor=None)


def test_edits_outlive_a_new_draft_and_a_stale_tab(portal_home, person):
    ferry(portal_home, "quake-1", "tea", "other-quake", "strike-1")
    editor = person("wang", "operator")
    stale, tea = editor.get("/digest/draft/"), number("tea")
    submit(editor, stale, "Save", **{f"headline-{tea}": "春茶<b>早</b>了"})
    draft = Issue.objects.get().id
    editing.drop(draft, number("other-quake"))
    editing.move(draft, number("strike-1"), -1)
    ferry(portal_home, "quake-2", "quake-3", "strike-2")
    submit(editor, stale, "Save", **{f"gist-{number('quake-1')}": "三人遇难。"})
    clash = {"draft": draft, f"headline-{tea}": "另一个标题", f"was-headline-{tea}": TOLD["tea"][0]}
    assert editor.post("/digest/draft/save/", clash).json()["overtaken"]
    assert sorted(drafted(portal_home)["新闻要览"]) == ["quake", "strike", "tea"]
    shown = " ".join(texts(editor.get("/digest/draft/"), "//p[@class = 'sheet-item']"))
    assert "春茶<b>早</b>了" in shown and "三人遇难。" in shown
    assert person("li").get("/digest/draft/").status_code == 403


def test_publishing_freezes_the_issue_in_a_searchable_archive(portal_home, person):
    ferry(portal_home, "quake-1", "tea")
    editor, reader = person("wang", "operator"), person("li")
    form = editor.get("/digest/draft/")
    asked = submit(editor, form, "Publish")
    ferry(portal_home, "strike-1")
    redraft(portal_home)
    asked_again = agree(editor, asked)
    assert "Dockers" in asked_again.text and not Issue.objects.filter(is_draft=False)
    agree(editor, asked_again)
    link = f"/digest/{Issue.objects.get(number=1).id}/"
    frozen = reader.get(link + "word/").content
    assert "has been published" in notices(submit(editor, form, "Save"))
    ferry(portal_home, report("tea", "春茶推迟开采"), "other-quake")
    set_up(Heading(title="新刊名"), [], [], actor=None)
    redraft(portal_home)
    expire(portal_home, max_bytes=1)
    assert Article.objects.count() == 3
    assert reader.get(link + "word/").content == frozen
    assert len(texts(reader.get("/digest/?words=春茶 提前"), "//main//section/div/h2")) == 1
    assert not texts(reader.get("/digest/?words=推迟"), "//main//section/div/h2")


def test_what_is_limited_or_retracted_is_in_no_issue(portal_home, person):
    ferry(portal_home, "quake-1", "tea", "strike-1")
    member, other = person("m", "operator", groups=["研究室"]), person("o")
    limit_source(Source.objects.get(name="strike-1"), Group.objects.all())
    assert "cannot take" in notices(member.post("/digest/add/", {"article": number("strike-1")}, follow=True))
    link = f"/digest/{publish(portal_home).id}/"
    limit_source(Source.objects.get(name="tea"), Group.objects.all())
    assert "春茶" in word_text(member.get(link + "word/").content)
    ferry(portal_home, Retraction(url="https://news.example/quake-1"))
    shown = other.get(link).text + other.get("/digest/").text + word_text(other.get(link + "word/?appendix=1").content)
    assert not any(word in shown for word in ("春茶", "地震", "Dockers"))
    assert not texts(other.get("/digest/?words=春茶"), "//main//section/div/h2")


def test_an_item_counts_only_the_sources_that_its_reader_may_see(portal_home, person):
    ferry(portal_home, "quake-1", "quake-2", "quake-3")
    member, other = person("m", groups=["研究室"]), person("o")
    [entry] = page_of(draft := redraft(portal_home)).entries
    first, second = (one for one in Source.objects.all() if one.name not in entry.item.url)
    limit_source(first, Group.objects.all())
    assert "等2家" in page_of(draft).entries[0].note
    link = f"/digest/{editing.publish(draft.id, editing.wording_of(page_of(draft))).id}/"
    limit_source(second, Group.objects.all())
    for reader, counted in ((member, True), (other, False)):
        assert ("等2家" in reader.get(link).text) is counted
        assert ("等2家" in word_text(reader.get(link + "word/").content)) is counted


def test_an_office_template_is_filled_however_word_cut_its_marks(portal_home, person):
    ferry(portal_home, report("tea", "春茶{{日期}}开采"))
    administrator = person("a", "administrator")

    def upload(*lines, **fields):
        document, file = docx.Document(), io.BytesIO()
        document.sections[0].header.paragraphs[0].text = "{{单位}}编"
        for line in lines:
            paragraph = document.add_paragraph()
            for piece in line.split("|"):
                paragraph.add_run(piece)
        document.save(file)
        file = io.BytesIO(file.getvalue() if lines else b"plain text")
        fields |= {"action": "upload", "template": file}
        return notices(administrator.post("/digest/settings/", fields, follow=True))

    assert ".docx" in upload()
    rich_text = {"action": "upload", "template": io.BytesIO(rtf_bytes("｛｛正文｝｝"))}
    assert "not a .docx" in notices(administrator.post("/digest/settings/", rich_text, follow=True))
    assert "{{body}}" in upload("河湾快报")
    assert "期數" in upload("{{期數}}", "{{正文}}")
    assert "Saved" in upload("河湾快报（{|{期|号}}）｛｛ 刊名 ｝｝", "{{正|文}}", "完")
    assert "template already" in upload("另一份", "{{正文}}")
    document = docx.Document(io.BytesIO(bytes(publish(portal_home).document)))
    lines = [paragraph.text for paragraph in document.paragraphs]
    assert lines[0] == f"河湾快报（{timezone.localdate().year}年第1期）每日要情"
    assert lines[2].startswith("1. 春茶{{日期}}开采。") and lines[3] == "完"
    assert document.sections[0].header.paragraphs[0].text == "办公室编"
    [mark] = html.fromstring(administrator.get("/digest/settings/").text).xpath("//input[@name='replace']/@value")
    assert "Saved" in upload("另一份", "{{正文}}", replace=mark)
    assert "template already" in upload("旧页面上的", "{{正文}}", replace=mark)


@pytest.mark.slow
def test_what_is_said_to_fit_is_one_page_in_libreoffice(portal_home, tmp_path):
    def page(language, count):
        items = [
            IssueItem(section=str(n % 4), headline=title, gist=text.replace("\n", ""), origin="河湾日报", url="")
            for n, (title, text) in enumerate([*TOLD.values()] * 5)
        ]
        heading = Heading(language, report_to="市委、市政府领导，" * 6)
        return make_page(heading, 1, timezone.localdate(), "0123", items[:count])

    for language in ("zh", "en"):
        most = max(count for count in range(30) if page(language, count).spare_lines() >= 0)
        for pages, count in ((1, most), (2, most + 4)):
            (tmp_path / f"{language}{pages}.docx").write_bytes(word_file(page(language, count)))
    soffice = [program("soffice", package="libreoffice-writer"), f"-env:UserInstallation={tmp_path.as_uri()}/profile"]
    subprocess.run([*soffice, "--convert-to", "pdf", *tmp_path.glob("*.docx")], cwd=tmp_path, check=True)
    for name in ("zh1", "zh2", "en1", "en2"):
        with pypdfium2.PdfDocument(tmp_path / f"{name}.pdf") as pdf:
            assert len(pdf) == int(name[-1]), name


def test_edits_save_as_they_are_typed(portal_home, person):
    ferry(portal_home, "tea", "quake-1")
    editor = person("wang", "operator")
    with served(portal_home) as origin, chromium() as browser, visiting(browser, origin, client=editor) as tab:
        tab.goto("/digest/draft/")
        tab.fill(f"[name=gist-{number('tea')}]", "很长的要点。" * 300)
        tab.wait_for_selector("#preview >> text=Runs over one page")
        tab.fill(f"[name=gist-{number('tea')}]", "茶早了。")
        tab.click(f"button[value='down {number('tea')}']")
        tab.wait_for_selector("#preview >> text=Fits one page")
    assert IssueItem.objects.get(edited=True).gist == "茶早了。"


def test_a_notice_or_a_told_story_that_is_corrected_comes_back_once(portal_home):
    ferry(portal_home, grant(40), "tea")
    publish(portal_home)
    title, text = TOLD["tea"]
    ferry(portal_home, grant(30, was=40), report("tea", title, text.replace("一成", "三成"), fetched_at=timezone.now()))
    assert drafted(portal_home) == {"政策通知": ["grant"], "新闻要览": ["tea"]}
    first, second = (entry.item for entry in page_of(publish(portal_home)).entries)
    assert first.headline.startswith("【有变动】") and f"已由 {due_in(40)} 改为 {due_in(30)}" in first.gist
    assert "改为“茶农预计今年产量增加三成。”" in second.gist
    assert drafted(portal_home) == {}


def test_an_uncorrected_reprint_is_not_told_beside_its_correction(portal_home):
    ferry(portal_home, grant(40), grant(40, "copy"))
    ferry(portal_home, grant(30, was=40))
    assert drafted(portal_home) == {"政策通知": ["grant"]}


def test_an_item_that_an_editor_kept_does_not_keep_a_deadline_that_has_moved(portal_home, person):
    ferry(portal_home, grant(10))
    draft = redraft(portal_home)
    editing.add(draft.id, number("grant"))
    ferry(portal_home, grant(3, was=10))
    [entry] = page_of(redraft(portal_home)).entries
    assert entry.item.due == due_in(3) and f"{due_in(10).day}日前" not in entry.item.gist
    editing.rewrite(draft.id, [editing.Rewrite(number("grant"), "gist", entry.item.gist, "请抓紧申报。")])
    ferry(portal_home, grant(2, was=3, fetched_at=timezone.now()))
    assert f"moved from {due_in(10)} to {due_in(2)}" in person("li", "operator").get("/digest/draft/").text
    assert (IssueItem.objects.get().gist, IssueItem.objects.get().due) == ("请抓紧申报。", due_in(2))
