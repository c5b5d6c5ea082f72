"""Invented stories, and the pages that sites wrap them in."""

HEADLINE = "河湾市新建三座跨河步行桥明年通行"
STORY = [
    "记者从河湾市交通运输局获悉，三座跨河步行桥已于本周同时开工，预计明年十月全部建成，两岸居民过河将不再绕行。",
    "三座桥分别位于东渡口、老船厂和湿地公园附近，桥面宽六米，两端均设有坡道，方便轮椅和婴儿车通行。",
    "施工期间，沿河绿道将分段封闭，有关部门已在沿线设置绕行指示牌，并增开两条临时公交线路。",
]
ENGLISH_HEADLINE = "Harbour council approves three footbridges"
ENGLISH_STORY = [
    "The harbour council voted on Tuesday to build three footbridges, ending a debate that has run for nine years.",
    "Each bridge will be six metres wide, with ramps at both ends, and the first is due to open next October.",
    "While the work goes on, the riverside path will close in stages, and two extra bus routes will serve the area.",
]
MENU = "<div>" + "".join(f'<a href="/{n}/">{name}</a> ' for n, name in enumerate(["首页", "新闻", "公告"])) + "</div>"


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def page(body, *, title="", head="", attributes=""):
    return f"<html {attributes}><head><title>{title}</title>{head}</head><body>{body}</body></html>"


def chinese(*, byline="", before="", within="", after="", outside="", head=""):
    """No class or id says which part is the body."""
    middle = paragraphs(STORY[:2]) + within + paragraphs(STORY[2:])
    article = f"<h1>{HEADLINE}</h1><div>{byline}</div><div>{before}{middle}{after}</div>"
    return page(f"{MENU}<div>{article}</div>{outside}", title=f"{HEADLINE}_河湾日报", head=head)


def english(*, byline="", within="", after="", outside="", head="", attributes=""):
    middle = paragraphs(ENGLISH_STORY[:2]) + within + paragraphs(ENGLISH_STORY[2:])
    article = f"<h1>{ENGLISH_HEADLINE}</h1><div>{byline}</div><div>{middle}{after}</div>"
    title = f"{ENGLISH_HEADLINE} | Harbour Post"
    return page(f"<div>{article}{outside}</div>", title=title, head=head, attributes=attributes)
