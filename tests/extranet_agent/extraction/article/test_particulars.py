import json
from zoneinfo import ZoneInfo

import pytest

from bundle_format.payloads.article import Article
from extranet_agent.extraction.article.extract import extract_article
from extranet_agent.model.particulars import Particulars
from tests.support.articles import ENGLISH_HEADLINE, HEADLINE, MENU, STORY, chinese, english, page, paragraphs

SHANGHAI = ZoneInfo("Asia/Shanghai")
BODY = f"<div>{paragraphs(STORY)}</div>"


def linked_data(**fields):
    return f'<script type="application/ld+json">{json.dumps({"@type": "NewsArticle", **fields})}</script>'


@pytest.mark.parametrize(
    "title",
    ["{}_本地新闻_河湾日报", "{}-河湾日报", "河湾日报 | {}", "{}--时政--河湾网", "{}——河湾日报", "{}"],
)
def test_the_sites_name_leaves_the_title(title):
    assert extract_article(page(BODY, title=title.format(HEADLINE))).title == HEADLINE


@pytest.mark.parametrize("headline", ["建桥记——写在三座步行桥开工之际", "Bridges - and who pays | an explainer"])
def test_a_headline_keeps_its_own_separators(headline):
    assert extract_article(page(f"<h1>{headline}</h1>{BODY}", title=f"{headline} - Post")).title == headline


def test_a_logo_in_h1_is_not_the_headline():
    html = page(f'<h1 class="logo">河湾日报</h1><div>{HEADLINE}</div>{BODY}', title=f"{HEADLINE}_河湾日报")
    assert extract_article(html).title == HEADLINE


@pytest.mark.parametrize("site", ["河湾市人民政府门户网站", "河湾市交通运输局"])
def test_a_title_that_only_names_the_site_gives_way_to_the_line_above_the_story(site):
    body = f"{MENU}<div>{HEADLINE}</div><div>2026-03-05 09:30</div>{BODY}<div>版权所有：河湾市交通运输局</div>"
    found = extract_article(page(body, title=site))
    assert (found.title, found.text.split("\n")) == (HEADLINE, STORY)


def test_a_headline_declared_as_the_sites_name_is_still_the_headline():
    head = f'<meta property="og:site_name" content="{HEADLINE}">'
    assert extract_article(page(f"<h1>{HEADLINE}</h1>{BODY}", title=HEADLINE, head=head)).title == HEADLINE


@pytest.mark.parametrize(
    "byline",
    [
        "2026年3月5日 09:30 来源：河湾日报 作者：某某",
        "<span>发布时间：2026-03-05 09:30</span><span>来源：河湾日报</span><span>作者：某某</span><i>浏览：12</i>",
        '【2026/3/5 9:30】 【信息来源：<a href="/">河湾日报</a>】 【作者：某某】',
        "<table><tr><td>来源</td><td>河湾日报</td><td>作者</td><td>某某</td></tr>"
        "<tr><td>成文日期</td><td>2026-02-01</td><td>发布日期</td><td>2026-03-05 09:30</td></tr></table>",
    ],
)
def test_a_chinese_byline_is_read_in_the_sources_zone(byline):
    found = extract_article(chinese(byline=byline), zone=SHANGHAI)
    assert (found.particulars.published.isoformat(), found.particulars.origin, found.particulars.author) == (
        "2026-03-05T09:30:00+08:00",
        "河湾日报",
        "某某",
    )
    assert found.text.split("\n") == STORY


def test_an_english_byline_is_read():
    found = extract_article(english(byline="By Sample Writer | March 5, 2026 at 2:15 pm EST"))
    assert (found.title, found.particulars.author) == (ENGLISH_HEADLINE, "Sample Writer")
    assert found.particulars.published.isoformat() == "2026-03-05T14:15:00-05:00"


@pytest.mark.parametrize(
    "parts",
    [
        {"head": '<meta property="article:published_time" content="2026-03-05T10:00:00Z">', "byline": "1 May 2026"},
        {"head": linked_data(datePublished="2026-03-05", dateModified="2026-05-01")},
        {"head": '<meta itemprop="dateCreated datePublished" content="2026-03-05">'},
        {"head": '<script>var story = {"publishedAt": "2026-03-05T10:00:00.000Z"}</script>'},
        {"head": '<meta property="og:updated_time" content="2026-05-01">', "outside": "<div>5 March 2026</div>"},
        {"byline": "Updated May 1, 2026 | Published March 5, 2026"},
        {"byline": "By Sample Writer, Transport Editor. Updated March 5, 2026"},
        {"byline": '<time datetime="2026-03-05T10:00">Thursday</time>'},
        {"byline": "3/5/2026", "outside": "<footer>Last issue: 2/27/2026</footer>"},
        {"byline": "5/3/2026", "outside": "<footer>Last issue: 27/2/2026</footer>"},
        {
            "byline": "5 March 2026",
            "after": "<p>This story was first published on 1 May 2020 and has been revised.</p>",
        },
    ],
)
def test_the_date_of_publication_is_found(parts):
    assert extract_article(english(**parts)).particulars.published.date().isoformat() == "2026-03-05"


def test_the_address_gives_the_date_when_nothing_else_does():
    assert extract_article(english(), "https://news.example/2026/03/05/bridges").particulars.published.day == 5


def test_an_ambiguous_date_is_not_guessed_from_the_pages_language():
    html = english(byline="03/05/2026", attributes='lang="en-US"')
    assert extract_article(html).particulars.published is None
    assert extract_article(html, "https://news.example/2026/05/bridges").particulars.published.day == 3


def test_the_shown_date_beats_the_day_on_which_the_page_was_generated():
    html = chinese(byline="2026-03-05", head='<meta name="PubDate" content="2026-11-10 15:33">')
    assert extract_article(html).particulars.published.date().isoformat() == "2026-03-05"


@pytest.mark.parametrize(
    "byline",
    [
        "发布时间：<script>var shown = '2026年03月05日'; document.write(shown)</script> 字体：大 中 小",
        "<div>[ 成文日期 ]</div><div>2026-02-01</div><div>[ 发布日期 ]</div><div>2026-03-05</div>",
    ],
)
def test_a_date_apart_from_its_label_is_read(byline):
    assert extract_article(chinese(byline=byline)).particulars.published.date().isoformat() == "2026-03-05"


def test_an_author_in_microdata_beats_an_advertisers_byline():
    byline = '<p itemprop="author"><a rel="author" href="/pat"><span itemprop="name">Pat Doe</span></a></p>'
    assert extract_article(english(byline=byline, outside="<div>by Advertco</div>")).particulars.author == "Pat Doe"


def test_the_sites_name_stands_in_for_an_origin_that_names_nobody():
    html = chinese(byline="来源：本网", head='<meta name="SiteName" content="河湾市教育局">')
    assert extract_article(html).particulars.origin == "河湾市教育局"


def test_a_notices_facts_come_from_its_catalogue_and_its_text():
    cells = "<td>索 引 号</td><td>0123/2026-7</td><td>发布日期</td><td>2026-03-05</td>"
    ending = paragraphs(["请于3月20日17:00前反馈意见。", "河湾市财政局", "河湾市教育局", "2026年3月2日"])
    found = extract_article(chinese(byline=f"<table><tr>{cells}</tr></table>", after=ending)).particulars
    assert (found.index_number, str(found.written)) == ("0123/2026-7", "2026-03-02")
    assert found.issuers == ("河湾市财政局", "河湾市教育局")
    assert [f"{one.date} {one.time}" for one in found.deadlines] == ["2026-03-20 17:00:00"]


def test_todays_date_and_dates_in_the_story_are_not_the_date():
    html = chinese(byline="今天是2026年3月9日 星期一", before="<p>2025年1月2日，市议会首次讨论了建桥的方案。</p>")
    assert extract_article(html).particulars.published is None


def test_a_declared_author_is_read():
    head = linked_data(author=[{"name": "Sample Writer"}, {"name": "Other Writer"}])
    assert extract_article(english(head=head)).particulars.author == "Sample Writer, Other Writer"


@pytest.mark.parametrize(
    ("parts", "number"),
    [
        ({"byline": "发文字号：河政发〔2026〕7号"}, "河政发〔2026〕7号"),
        ({"byline": "<table><tr><td>文　　号</td><td>河政办[2026]12号</td></tr></table>"}, "河政办〔2026〕12号"),
        ({"before": "<p>河交函（２０２６）３号</p>"}, "河交函〔2026〕3号"),
        ({"before": "<p>河湾市人民政府令</p><p>第 15 号</p>"}, "河湾市人民政府令第15号"),
        ({"before": "<p>根据《建桥办法》（河政发〔2020〕1号）的规定，现将有关事项通知如下。</p>"}, ""),
    ],
)
def test_the_documents_own_number_is_read(parts, number):
    assert extract_article(chinese(**parts)).particulars.document_number == number


def test_an_english_origin_may_follow_the_date():
    assert (
        extract_article(english(byline="2026-03-05 09:30 <span>Source: Harbour Post</span>")).particulars.origin
        == "Harbour Post"
    )


def test_every_fact_has_a_field_to_cross_in():
    for name, fact in Particulars.model_fields.items():
        assert Article.model_fields[name].annotation == fact.annotation
