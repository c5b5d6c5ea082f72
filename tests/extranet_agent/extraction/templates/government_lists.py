"""Three-page notice lists, written in the manner of the publishing systems that government sites use."""

from tests.extranet_agent.extraction.templates.pages import title

PAGES = 3
_MENU = "".join(
    f'<li><a href="/{n}/">{name}</a></li>'
    for n, name in enumerate(
        ["首页", "政务公开", "政务服务", "互动交流", "专题专栏", "政府信息公开指南", "政府信息公开年报"]
    )
)
_FOOTER = (
    '<div class="bottom"><p>主办单位：某某市人民政府办公室 承办单位：某某市大数据管理局 地址：某某市人民路一号 '
    "网站标识码：0000000001 建议使用较新版本的浏览器访问本站，未经书面许可不得转载本站内容或建立镜像。</p>"
    '<a href="https://icp.example.org/">某ICP备00000001号</a> <a href="/map.html">网站地图</a></div>'
)


def government_page(body):
    return (
        '<html><head><meta charset="utf-8"><title>通知公告_某某市人民政府</title>'
        f'<script src="/common.js"></script></head><body><ul class="top">{_MENU}</ul>'
        f'<div class="place">当前位置：<a href="/">首页</a> &gt; <a href="./">通知公告</a></div>{body}{_FOOTER}'
        "</body></html>"
    )


def numbers(index):
    return range(10 * index, 10 * index + 10)


def _date(n):
    return f"2024-12-{30 - n:02}"


def _items(index, link=lambda n: f'<a href="./202412/t{n}.html">{title(n)}</a>'):
    return '<ul class="list">' + "".join(f"<li>{link(n)}<span>{_date(n)}</span></li>" for n in numbers(index)) + "</ul>"


def _paged(pager, name=lambda index: f"index_{index}.html", records=_items):
    return {name(index) if index else "": government_page(records(index) + pager(index)) for index in range(PAGES)}


def _call(text):
    return lambda index: f'<div id="page_div"></div><script>{text.format(index=index, page=index + 1)}</script>'


def _link(attributes, words="下一页"):
    def pager(index):
        return f"<div><a {attributes.format(page=index + 2)}>{words}</a></div>" if index + 1 < PAGES else ""

    return pager


def _table(index):
    rows = "".join(
        f'<tr><td>{n + 1}</td><td><a href="..\\list\\202412\\t{n}.html" title="{title(n)}">{title(n)[:9]}...</a>'
        f'<div style="display:none"><b>索引号：</b>000000001/2024-{n:05} <b>发布机构：</b>市政府办公室</div></td>'
        f"<td>某政发〔2024〕{n}号</td><td>{_date(n)}</td></tr>"
        for n in numbers(index)
    )
    return f"<table><tr><th>序号</th><th>标题</th><th>文号</th><th>发布日期</th></tr>{rows}</table>"


def _nested_tables(index):
    return "".join(
        f'<table><tr><td><img src="/dot.gif"></td><td><a href="/2/">[公告]</a> <a href="202412/t{n}.html" '
        f'title="标题：{title(n)}&#13;点击数：{n}&#13;发表时间：{_date(n)}">{title(n)[:12]}…</a></td>'
        f"<td>[{_date(n)}]</td></tr></table>"
        for n in numbers(index)
    )


def _island(index):
    rows = "".join(
        f"<record><![CDATA[\n<tr><td><a href='/list/202412/t{n}.html' title='{title(n)}'>{title(n)[:10]}...</a></td>"
        f"<td>{_date(n)}</td></tr>]]></record>"
        for n in numbers(index)
    )
    onward = f'<a href="/list/proxy.jsp?page={index + 2}&appid=1"></a>' if index + 1 < PAGES else ""
    store = f"<datastore><nextgroup><![CDATA[{onward}]]></nextgroup><recordset>{rows}</recordset></datastore>"
    return store if index else government_page(f'<div id="4001"><script type="text/xml">{store}</script></div>')


def _cut(n):
    return f'<a href="./202412/t{n}.html" title="{title(n)}">· {title(n)[:8]}…</a>'


def _carded(n):
    return f'<a href="./202412/t{n}.html">{title(n)}<span class="time">{_date(n)}</span></a>'


def _from_two(index):
    return f"index_{index + 1}.html"


_PLAIN = _call('createPageHTML(3, {index}, "index", "html");')

LISTS = {
    "createPageHTML": _paged(_PLAIN),
    "createPageHTML with quoted numbers and a total": _paged(
        _call("createPageHTML('3','{index}','index','html','30')")
    ),
    "createPageHTML with an element, from one": _paged(
        _call("createPageHTML('page_div',3, {page},'list','shtml',30);"), lambda index: f"list_{index + 1}.shtml"
    ),
    "countPage": _paged(
        _call(
            "var currentPage = {index};//所在页从0开始\nvar nextPage = currentPage+1\nvar countPage = 3//共多少页\n"
            r'if(currentPage<countPage-1) document.write("<a href=\"index"+"_" + nextPage + "."+"html\">下一页</a>");'
        )
    ),
    "address in tagname": _paged(
        _link("""href="#" onclick="queryArticles(this,'/list/a1-{page}.html')" tagname="/list/a1-{page}.html" """),
        lambda index: f"a1-{index + 1}.html",
    ),
    "address in a call": _paged(_link("""href="javascript:goPage('index_{page}.html')" """), _from_two),
    "table with backslashes": _paged(_link('href="index_{page}.html"', "[下页]"), _from_two, _table),
    "a table for each row": _paged(_link('href="?page={page}"'), lambda index: f"?page={index + 1}", _nested_tables),
    "XML island": {f"proxy.jsp?page={index + 1}&appid=1" if index else "": _island(index) for index in range(PAGES)},
    "bullets and cut titles": _paged(_PLAIN, records=lambda index: _items(index, _cut)),
    "dates inside the links": _paged(
        _PLAIN, records=lambda index: "<ul>" + "".join(f"<li>{_carded(n)}</li>" for n in numbers(index)) + "</ul>"
    ),
}
