"""An invented bureau's web site, in two designs."""

TOPICS = ["供水检修", "道路封闭", "助学金申领", "森林防火", "渔船年检", "义务植树", "疫苗接种", "电梯安全", "垃圾分类"]
OFFICES = ["青禾市水务局", "青禾市交通局", "青禾市教育局", "青禾市林业局"]
MENU = "".join(
    f'<li><a href="/{n}/">{name}</a></li>' for n, name in enumerate(["首页", "机构概况", "政务公开", "办事服务"])
)


def title(number):
    return f"关于做好第{number}批{TOPICS[number % 9]}工作的通知"


def day(number):
    return f"2025-{1 + number // 28:02}-{1 + number % 28:02}"


def office(number):
    return OFFICES[number % 4]


def body(number):
    topic = TOPICS[number % 9]
    return "".join(
        f"<p>第{number}批{topic}工作第{step}阶段自{number + step}日起进行，各单位应当指定专人负责，"
        f"按期报送{topic}的进展情况，涉及{number * 37 + step}户居民，请提前做好安排。</p>"
        for step in range(1, 3 + number % 3)
    )


def page(main, head="通知公告", side=""):
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{head}_青禾市人民政府</title></head><body>'
        f'<div class="top"><ul>{MENU}</ul></div><div class="wrap"><div class="main">{main}</div>{side}</div>'
        '<div class="footer">主办：青禾市人民政府办公室</div></body></html>'
    )


def notice(number, extra=""):
    side = f'<div class="advert"><span>限时特价{number * 11}元</span></div>'
    return page(
        f'<h1>{title(number)}</h1><div class="info">发布时间：{day(number)} 09:30 来源：{office(number)}</div>'
        f'<table class="facts"><tr><th>索引号</th><td>QH-{number:04}</td></tr>{extra}</table>'
        f'<div class="content">{body(number)}</div>',
        title(number),
        side,
    )


def redesigned_notice(number):
    return (
        f"<!doctype html><html><head><title>{title(number)}</title></head><body><header><nav>{MENU}</nav></header>"
        f'<main><article class="doc"><h2 class="headline">{title(number)}</h2><dl class="meta"><dt>成文日期</dt>'
        f"<dd>{day(number)}</dd><dt>发布机构</dt><dd>{office(number)}</dd></dl>"
        f'<section class="prose">{body(number)}</section></article></main></body></html>'
    )


def rows(numbers):
    return "".join(f'<li><a href="/n/{n}.html">{title(n)}</a><span>{day(n)}</span></li>' for n in numbers)


def listing(numbers, pager="", side=""):
    return page(f'<ul class="news">{rows(numbers)}</ul><div class="pages">{pager}</div>', side=side)


def redesigned_listing(numbers, pager=""):
    cards = (f'<section><h3><a href="/n/{n}.html">{title(n)}</a></h3><time>{day(n)}</time></section>' for n in numbers)
    return f"<html><body><nav>{MENU}</nav><main>{''.join(cards)}</main>{pager}</body></html>"


def publish(web, numbers, *, per_page=4, pinned=(), lister=listing, detail=notice):
    """Serve a paged list, the highest number first, and each notice that is not there yet. Returns its address."""
    numbers = sorted(numbers, reverse=True)
    for start in range(0, len(numbers), per_page):
        index, end = start // per_page, start + per_page
        pager = f'<a href="index_{index + 1}.html">下一页</a>' if end < len(numbers) else ""
        web.put(f"/list/index_{index}.html" if index else "/list/", lister([*pinned, *numbers[start:end]], pager))
    for number in numbers:
        if f"/n/{number}.html" not in web.routes:
            web.put(f"/n/{number}.html", detail(number))
    return web.url("/list/")
