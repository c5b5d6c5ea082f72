"""Pages on which a careless pattern or loop takes hours, or fills the memory."""

import pytest

from extranet_agent.extraction.article.extract import extract_article

STORY = "The council said on Monday that the bridge, closed since May, will open again next week."
PAGES = {
    "attachment named in dashes": f'<p><a href="a.pdf">{"-" * 300_000}x</a></p>',
    "meta tag with many names": f'<meta name="{" ".join(map(str, range(50_000)))}" content="{" x " * 300_000}">',
    "empty dates": "<div>" + "x<br>" * 100 + '<span class="published"></span>' * 10_000 + "</div>",
    "one long link on many lines": f'<a href="/{"a" * 4_000}">{"x<br>" * 800}</a>',
}


@pytest.mark.parametrize("markup", PAGES.values(), ids=PAGES)
def test_story_is_read_and_the_result_is_in_proportion_to_the_page(markup):
    page = f"<h1>Bridge to reopen</h1><div><p>{STORY}</p>{markup}<p>{STORY} It is painted blue.</p></div>"
    article = extract_article(page, "https://news.example/bridge")
    assert STORY in article.text
    assert len(article.html) < 3 * len(page)
