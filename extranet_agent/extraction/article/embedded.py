"""What a page shows by other means than text and `<img>`: frames, players, drawings, and files that scripts link."""

import re
from html import unescape
from itertools import islice
from urllib.parse import unquote

from lxml.html import HtmlElement

from extranet_agent.extraction.article.marks import Gap, Mark
from extranet_agent.html.parsing import CUT, MAX_URL_CHARACTERS

_ENDINGS = r"(?:pdf|docx?|xlsx?|pptx?|ofd|wps|et|dps|rtf|odt|ods|csv|txt|zip|rar|7z|ceb|caj)"
FILE_ENDING = rf"\.{_ENDINGS}"
FILE_ADDRESS = re.compile(rf"\.(?<=[^/]\.){_ENDINGS}(?:$|[?#&;])", re.IGNORECASE)
OFFERED = "application/octet-stream"
"""The `type` of a link that stands for a file in a player."""
GAPS = {
    **dict.fromkeys(("iframe", "frame", "amp-iframe"), Gap.FRAME),
    **dict.fromkeys(("video", "mpvideo", "amp-video", "amp-youtube", "lite-youtube"), Gap.VIDEO),
    **dict.fromkeys(("audio", "mpvoice"), Gap.SOUND),
    **dict.fromkeys(("svg", "canvas"), Gap.DRAWING),
    **dict.fromkeys(("embed", "object"), Gap.OBJECT),
    CUT: Gap.PAST_LIMIT,
}

_NAMES_FILE = re.compile(rf"{FILE_ENDING}(?![\w(.])", re.IGNORECASE)
_VIEWED = re.compile(r"[?&](?:file|url|src|pdf|path)=([^&#]+)", re.IGNORECASE)
_WRITTEN_LINK = re.compile(
    r"""<a\s[^<>]{0,300}?href=["']?([^"'<>\s]+)["']?(?!\s*\+)[^<>]{0,300}>((?:[^<]|<(?!/a>)){0,600})</a>""",
    re.IGNORECASE,
)
_WRITE = re.compile(r"""document\.write(?:ln)?\s*\(\s*(?:"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)')""")
_NOT_PROSE = re.compile(r"<(?:a|i?frame|link|scr|style)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"\w{6}[。；]|\w \w+ \w+\.(?: |$)")
_QUOTED = re.compile(r"""(?<=["'])[^"'<>\s+]{5,1000}(?=["'])""")
_BETWEEN_FILES = re.compile(r"(?<=\w)[,|;](?=\.{0,2}/|https?:|[A-Z]\d{3})")
_STORED_NAME = re.compile(r"[A-Za-z_-]*\d{8}[\w.-]*", re.ASCII)
_SOURCE_NAME = re.compile(r"(?:src|url|href|file|path|pdf|data)$")
_SIDE = re.compile(r"(?<![\w-])(?:width|height)\s*:\s*([\d.]+)(?:px)?\s*(?:;|$)")
_TALL = re.compile(r"(?<![\w-])height\s*:\s*\d{3}")
_BACKGROUND = re.compile(r"""background[^;]*url\(["']?([^"')]+)""")
_PIXELS = re.compile(r"(\d{1,6})(?:\.\d*)?(?:px)?")
_MAX_SCRIPT_CHARACTERS = 30_000
_MAX_WORDS_CHARACTERS = 2_000
_SMALLEST_PIXELS = 60
_FEWEST_SHAPES = 8


def mark_for(element: HtmlElement, gap: Gap) -> Mark | None:
    """None for an icon, a counter or a button."""
    if gap is Gap.PAST_LIMIT:
        return Mark(gap)
    stated = [found[1] for name in ("width", "height") if (found := _PIXELS.fullmatch(element.get(name, "")))]
    stated += [side.partition(".")[0][:6] or "0" for side in _SIDE.findall(element.get("style", ""))]
    # A frame that is fitted to its page once that has loaded starts with no height.
    is_fitted = element.get("width") == "100%" and stated == ["0"]
    if gap is not Gap.SOUND and not is_fitted and any(int(side) < _SMALLEST_PIXELS for side in stated):
        return None
    words = element.get("title") or element.get("aria-label") or ""
    if element.tag == "svg":
        return _drawing(element, words, is_large=bool(stated))
    reference = _source(element)
    if gap is Gap.FRAME and not (reference or stated or element.get("srcdoc")):
        return None
    return Mark(gap, reference, _shortened(words))


def mark_for_empty(element: HtmlElement) -> Mark | None:
    """For a tall, empty block: a script draws a chart in it, or its background is the picture."""
    style = element.get("style", "")[:_MAX_WORDS_CHARACTERS]
    if not _TALL.search(style):
        return None
    if picture := _BACKGROUND.search(style):
        return Mark(Gap.PICTURE, picture[1])
    return Mark(Gap.DRAWING) if "chart" in f"{element.get('id')} {element.get('class')}".lower() else None


def _drawing(svg: HtmlElement, words: str, *, is_large: bool) -> Mark | None:
    if svg.get("width", "").endswith("ex"):  # As MathJax draws one.
        holders = (outer.get("data-formula") for outer in islice(svg.iterancestors(), 3))
        return Mark(Gap.FORMULA, "", _shortened(next(filter(None, holders), words)))
    if svg.get("aria-hidden") == "true" or "icon" in svg.get("class", "") or svg.find(".//symbol") is not None:
        return None
    in_figure = any(outer.tag == "figure" for outer in islice(svg.iterancestors(), 1))
    shapes = max([len(svg), *map(len, svg.iterchildren("g"))])
    if not (is_large or in_figure or svg.find(".//text") is not None or shapes >= _FEWEST_SHAPES):
        return None
    labels = ("".join(map(str, part.itertext())) for part in svg.iter("title", "desc", "text", "foreignobject"))
    return Mark(Gap.DRAWING, "", _shortened(" ".join([words, *labels])))


def _shortened(words: str) -> str:
    words = " ".join(words.split())
    return words if len(words) <= _MAX_WORDS_CHARACTERS else words[:_MAX_WORDS_CHARACTERS] + "…"


def _source(element: HtmlElement) -> str:
    parts = (element, *islice(element.iterdescendants("source", "embed"), 3))
    sources = (part.get(name, "").strip() for part in parts for name in ("data-src", "src", "data"))
    return next((source for source in sources if source and not source.startswith(("about:", "javascript:"))), "")


def shown_file(element: HtmlElement) -> str:
    """The document that a frame shows, or that a script will show in an empty element."""
    sources = element.items()
    if element.tag in ("embed", "object"):
        if "pdf" in element.get("type", "") and (source := _source(element)):
            return source
        sources += [(param.get("name", "").lower(), param.get("value", "")) for param in element.iterchildren("param")]
    for name, value in sources:
        if "." in value and _SOURCE_NAME.search(name) and len(value) < MAX_URL_CHARACTERS:
            viewed = _VIEWED.search(value)
            if viewed and "viewer.html?file=" in value:  # PDF.js, whose file needs no ending.
                return unquote(viewed[1])
            for address in (unquote(viewed[1]) if viewed else "", value):
                if FILE_ADDRESS.search(address) and not address.lstrip().startswith(("{", "[")):
                    return address
    return ""


def written_files(script: str) -> list[tuple[str, str]]:
    """(address, name) of the files that a script links or shows, as far as its text spells them out."""
    if len(script) > _MAX_SCRIPT_CHARACTERS or not _NAMES_FILE.search(script):
        return []
    script = re.sub(r"""^[ \t]*//.*|\\(?=["'/])""", "", script, flags=re.MULTILINE)
    links = [(unescape(href), unescape(re.sub("<[^<>]*>", "", name))) for href, name in _WRITTEN_LINK.findall(script)]
    links = [(href, name) for href, name in links if FILE_ADDRESS.search(href) or _NAMES_FILE.search(name)]
    # Without a folder or a serial number, it is more likely a name to show or to save under.
    quoted = (path for text in _QUOTED.findall(script) for path in _BETWEEN_FILES.split(text))
    paths = (path for path in quoted if FILE_ADDRESS.search(path) and ("/" in path or _STORED_NAME.fullmatch(path)))
    return links or [(path, "") for path in dict.fromkeys(paths)]


def mark_for_written(script: str) -> Mark | None:
    """For sentences that a script writes into the page. Only running it could tell which of them show."""
    if "document.write" not in script:
        return None
    live = re.sub(r"^[ \t]*//.*", "", script[:_MAX_SCRIPT_CHARACTERS], flags=re.MULTILINE)
    pieces = (re.sub(r"\\(.)", r"\1", double or single) for double, single in _WRITE.findall(live))
    prose = (re.sub("<[^<>]*>", " ", piece) for piece in pieces if not _NOT_PROSE.search(piece))
    words = _shortened(unescape(" ".join(prose)))
    return Mark(Gap.WRITTEN, "", words) if _SENTENCE_END.search(words) else None


def opened_file(element: HtmlElement) -> str:
    """The file that a click opens by script, where the element links to nothing by itself."""
    href = element.get("href", "").strip()
    if href and not href.startswith(("javascript:", "#")):
        return ""
    script = f"{unquote(href)} {element.get('onclick', '')}"[:MAX_URL_CHARACTERS]
    return next((address for address, _ in written_files(script)), "") or shown_file(element)
