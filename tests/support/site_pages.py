"""An invented bureau's site, whose notices, lists and standing pages share one design."""

from tests.support.gathering import prose

_MENU = "".join(f'<li class="item"><a href="/col{n}/">栏目{n}</a></li>' for n in range(6))


def framed(title, main):
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title><script>var secret = 1</script></head>'
        f'<body><div class="top"><div class="logo">青川市水务局</div><ul class="menu">{_MENU}</ul></div>'
        f'<div class="main"><div class="crumb"><a href="/">首页</a></div>{main}</div>'
        '<div class="foot"><p class="owner">青川市水务局主办</p></div></body></html>'
    )


def notice(number, body=None, dated=True):
    title = f"关于第{number}号水库检修的通知"
    text = body or "".join(f"<p>{paragraph}</p>" for paragraph in prose(number))
    line = f'<div class="facts">发布时间：2024-03-{number % 28 + 1:02} 来源：办公室</div>' if dated else ""
    return framed(title, f'<h1 class="title">{title}</h1>{line}<div class="content">{text}</div>')


def rows(number):
    row = '<li><a href="/info/{0}.html">关于第{0}号河道清淤工程招标结果的公示</a><span>2024-03-05</span></li>'
    return "<ul>" + "".join(row.format(number * 20 + n) for n in range(15)) + "</ul>"


def listing(number):
    pager = '<div class="pager">共300条 <a href="index_9.html">尾页</a></div>'
    return framed("公示", f'<h1 class="title">公示{number}</h1><div class="content">{rows(number)}</div>{pager}')


def labelled_folder(folder, count=6):
    for name, make in (("keep", notice), ("drop", listing)):
        (folder / name).mkdir(parents=True)
        for number in range(count):
            (folder / name / f"{number}.html").write_text(make(number), encoding="utf-8")
    return folder
