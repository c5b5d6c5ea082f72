import pytest

from extranet_agent.extraction.article.extract import extract_article
from extranet_agent.extraction.article.obstacles import Obstacle
from tests.support.articles import MENU, chinese, english, page, paragraphs

URL = "https://news.example/a"
SCRIPT = '<script src="/app.js"></script>'
BANNER = '<div class="cookie-banner"><p>We use cookies to improve your visit, and you can refuse them.</p></div>'
CONSENT = [
    "We use cookies and data to deliver our services, to measure audiences and to guard against fraud.",
    "If you choose to accept all, we will also use them to show you adverts that match your interests.",
]


@pytest.mark.parametrize(
    ("obstacle", "title", "body"),
    [
        (Obstacle.CONSENT, "Before you continue", paragraphs(CONSENT) + "<button>Accept all</button>"),
        (Obstacle.CONSENT, "Harbour Post", paragraphs(CONSENT)),
        (Obstacle.CAPTCHA, "Just a moment...", SCRIPT),
        (Obstacle.CAPTCHA, "Harbour Post", "<p>Please verify that you are a human to go on reading.</p>"),
        (Obstacle.CAPTCHA, "", "<h2>环境异常</h2><p>当前环境异常，完成验证后即可继续访问。</p>"),
        (Obstacle.CAPTCHA, "河湾网", '<form><img src="/captcha.png"><input name="code"></form>'),
        (Obstacle.LOGIN, "用户登录", f'{MENU}<form><input type="password"></form>'),
        (Obstacle.LOGIN, "Bridges", "<h1>Bridges</h1><p>This article is only available to subscribers.</p>"),
        (Obstacle.LOGIN, "河湾网", "<p>对不起，您没有权限查看本页，请先登录。</p>"),
        (Obstacle.NOT_FOUND, "Page not found | Harbour Post", "<p>Try the search box, or go to the front page.</p>"),
        (Obstacle.NOT_FOUND, "河湾网", f"{MENU}<p>很抱歉，您访问的页面不存在或已被删除，5秒后返回首页。</p>"),
        (Obstacle.NOT_FOUND, "", "<p>该内容已被发布者删除</p>"),
        (Obstacle.SCRIPT_SHELL, "Harbour Post", f'<div id="root"></div>{SCRIPT}'),
        (Obstacle.SCRIPT_SHELL, "Post", f"<noscript>You need to enable JavaScript to run this app.</noscript>{SCRIPT}"),
        (Obstacle.SCRIPT_SHELL, "政策文件", f"{MENU}<div>加载中...</div>{SCRIPT}"),
        (Obstacle.SCRIPT_SHELL, "政策文件", "<h1>{{ title }}</h1><div>{{ article.content }}</div>" + SCRIPT),
        (Obstacle.SCRIPT_SHELL, "Harbour Post", f'<div id="root"></div>{BANNER}{SCRIPT}'),
        (Obstacle.MESSAGE, "", "<h2>此内容因违规无法查看</h2><p>接相关投诉，此内容违反平台规定。</p>"),
        (Obstacle.MESSAGE, "", f"<h2>该公众号已迁移</h2><p>已迁移至新的帐号，原帐号已回收。</p>{SCRIPT}"),
        (Obstacle.MESSAGE, "系统提示", "<p>仅限校内地址，校外请先连接VPN。</p>"),
        (Obstacle.MESSAGE, "河湾大学", f"{MENU}<p>您当前ip并非校内地址，该信息仅允许校内地址访问</p>"),
        (Obstacle.MESSAGE, "Post", "<h1>This account has moved</h1><p>Find us under our new name from now on.</p>"),
        (Obstacle.MESSAGE, "", '<div class="error-box"><p>Dieser Beitrag wurde entfernt.</p></div>'),
        (Obstacle.EMPTY, "", ""),
        (Obstacle.EMPTY, "河湾网", MENU),
    ],
)
def test_a_page_that_stands_in_for_an_article_is_named(obstacle, title, body):
    assert extract_article(page(body, title=title), URL).obstacle is obstacle


@pytest.mark.parametrize(
    "html",
    [
        english(outside=BANNER + SCRIPT),
        english(outside='<form><input type="password"><a href="/reset">Forgot your password?</a></form>'),
        english(within="<p>Visitors to its site are told to verify that you are a human, which annoys them.</p>"),
        chinese(outside="<div>请先登录后发表评论</div>"),
        page("<h1>404 bus route to close</h1><p>The route will close on Monday, the council said.</p>"),
        page(f'<h1>一图读懂建桥方案</h1><div><img src="plan.png"></div>{SCRIPT}', title="一图读懂建桥方案"),
        page(f'<h1>补考安排</h1><div><a href="a.pdf">安排.pdf</a></div>{SCRIPT}', title="补考安排"),
        page(f"<h1>网站维护通知</h1><p>本网站今晚升级维护，届时暂停访问，敬请谅解。</p>{SCRIPT}", title="网站维护通知"),
        page("<h1>Library closed</h1><p>There is no access to the reading room today, for repairs.</p>"),
        page("<p>今日水位正常，渡船照常开行。</p>"),
        page("<h1>市长访问邻市</h1><p>市长率团访问邻市，双方商定共建一座跨河大桥。</p>"),
    ],
    ids=[
        "banner",
        "login box",
        "about captchas",
        "comment box",
        "404 in headline",
        "picture only",
        "file only",
        "about the site",
        "about access",
        "no headline",
        "a state visit",
    ],
)
def test_an_article_is_not_mistaken_for_one(html):
    assert extract_article(html, URL).obstacle is None


REFRESH = '<meta http-equiv="Refresh" content="0; URL=\'/b\'">'


@pytest.mark.parametrize(
    ("html", "target"),
    [
        (page("", head=REFRESH), "https://news.example/b"),
        (page('<script>window.location.replace("/b");</script>'), "https://news.example/b"),
        (page("", head=f"<!--[if lt IE 9]>{REFRESH}<![endif]-->"), ""),
        (page("", head=f"<noscript>{REFRESH}</noscript>"), ""),
        (page("", head=REFRESH.replace("0;", "300;")), ""),
        (page("", head=REFRESH.replace("/b", "javascript:go()")), ""),
        (chinese(head=REFRESH), ""),
    ],
    ids=["meta", "script", "comment", "noscript", "slow", "not http", "has a story"],
)
def test_a_redirect_counts_only_where_it_takes_the_articles_place(html, target):
    assert extract_article(html, URL).refresh == target
