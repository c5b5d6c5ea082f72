"""What is worth a row in the table under an article."""

from extranet_agent.extraction.article.extract import extract_article
from extranet_agent.extraction.templates.facts import facts_of
from extranet_agent.extraction.templates.fields import learn_template, read_fields
from extranet_agent.html.parsing import parse_html
from tests.support.articles import chinese, paragraphs


def test_counters_clocks_times_and_pieces_of_sentences_are_no_facts():
    body = [
        "每天<span>8</span><span>：30</span>开始办理。",
        "注：<span>逾期</span><span>未办的，视为放弃。</span>",
        "规格：<span>宽</span><b>6</b>米",
        "联系电话：000-0000000",
    ]
    byline = "<span>来源：办公室</span><span>点击量：<script>count()</script>次</span><span>今天是：星期四</span>"
    root = parse_html(chinese(byline=byline, after=paragraphs(body)))
    template, article = learn_template([root]), extract_article(root)
    labelled = [column for column in template.columns if column.labelled]
    facts = facts_of(read_fields(template, root).fields, labelled, article.title, article.text)
    assert facts == {"来源": ("办公室",), "联系电话": ("000-0000000",)}
