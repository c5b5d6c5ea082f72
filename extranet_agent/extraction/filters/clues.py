"""Signs that a page is a detail page (one article, notice or product) or is not, on any site.

The weights are set by judgement, not fitted: about 1 for a hint, 2 for a good sign, 3 or more for a near certainty.
"""

import re
from collections.abc import Iterator
from enum import Enum
from urllib.parse import urlsplit

from extranet_agent.extraction.filters.substance import DATE, Substance
from extranet_agent.html.metadata import Metadata
from shared.messages import Message


class Clue(Enum):
    """Stored classifiers hold these names."""

    def __init__(self, weight: float, text: Message) -> None:
        self.weight = weight
        self.text = text

    FRONT_PAGE = -4, Message("a front page's address", "网址是首页")
    INDEX_ADDRESS = -2.5, Message("an index's address", "网址像栏目页")
    SECTION_ADDRESS = -2, Message("an address under a category or search", "网址位于分类或搜索之下")
    SHORT_ADDRESS = -0.75, Message("an address that ends in a word or two", "网址以一两个词结尾")
    ITEM_ADDRESS = 2, Message("an item's address", "网址像详情页")
    TITLE_ADDRESS = 2, Message("a title in its address", "网址中含有标题")
    ONE_PRODUCT = 3.5, Message("metadata of one product", "元数据声明为单个商品")
    ONE_ARTICLE = 2.5, Message("metadata of one article", "元数据声明为单篇文章")
    CALLED_ARTICLE = 1, Message("og:type article", "og:type 为 article")
    DATED = 1, Message("a publication time in its metadata", "元数据中有发布时间")
    COLLECTION = -2.5, Message("metadata of a collection", "元数据声明为列表")
    LIST_TEMPLATE = -2.5, Message("markup that names a list's template", "页面标记表明使用列表模板")
    SHORT_HEADING = -1.25, Message("a heading of a word or three", "标题只有两三个词")
    # Prose says little: a category's page has summaries, and often an essay for search engines.
    LONG_STORY = 2, Message("one long body of text", "有一段较长的正文")
    STORY = 1, Message("one body of text", "有一段正文")
    MOSTLY_PROSE = 0.25, Message("far more prose than links", "文字远多于链接")
    DATELINE = 2.5, Message("one line with its date or origin", "有发布时间或来源行")
    NEIGHBOURS = 2, Message("links to the previous and next article", "有上一篇、下一篇链接")
    FOR_SALE = 1, Message("one thing for sale", "有单个商品的购买信息")
    NO_PROSE = -1, Message("hardly any prose", "几乎没有正文")
    MOSTLY_LINKS = -1.5, Message("many headlines that are links", "有大量标题链接")
    CARDS = -1, Message("rows of cards", "有成排的卡片")
    MANY_PRICES = -1.5, Message("many prices", "有大量价格")
    MANY_DATES = -1, Message("many dates", "有大量日期")
    LIST_CONTROLS = -1.25, Message("controls to sort or page a list", "有排序或翻页控件")


_MAX_URL_CHARACTERS = 2_000
_FRONT = re.compile(r"(?:/[a-z]{2}(?:[-_][a-z]{2})?)?(?:/(?:index|default|home|main)(?:\.\w+)?)?")
_INDEX = re.compile(
    r"/(?:blogs?|news|newsroom|articles|posts|stories|press|events|shop|store|products|all|latest|resources"
    r"|publications|(?:index|list|default)[_-]?\d{1,3}|list|page/\d+)(?:\.\w+)?$"
)
_SECTION = re.compile(
    r"/(?:c|[\w-]*categor(?:y|ies)|cat(?:_\w+)?|catalog(?:ue)?|departments?|collections?|tags?|topics?|sections?|browse|search|authors?"
    r"|lists?|listings|channels?|col|columns?)(?:/|\.|$)"
)
_LIST_QUERY = re.compile(r"(?:^|&)(?:q|s|query|keywords?|search|page|sort|cat|category|tag)=")
_ITEM = re.compile(
    r"/(?:products?|p|dp|item|itm|ip|pd|articles?|story|posts?|details?|info|art|content|blogs?|news)/[^/]*[\d-]"
    r"|/products?/\w|/20\d\d[/-]?\d\d[/-]?(?:\d\d)?/.*\w{4}|[/_-][a-z]?\d{5,}(?:_\d+)?\.s?html?$|/[0-9a-f]{24,}"
)
_ITEM_QUERY = re.compile(r"(?:^|&)(?:p|id|aid|sku|\w{0,8}(?:article|news|item|product|info|doc)_?id)=\w")
_ARTICLE_TYPE = re.compile("article$|posting$|^recipe$|^howto$|^report$")
_COLLECTION_TYPES = ("collectionpage", "searchresultspage", "someproducts", "offercatalog")
_PRICE = re.compile(r"[$€£¥￥] ?\d")
_DATELINE = re.compile(r"(?:发布|发表|發布|發佈|成文|更新)(?:时间|日期|時間)|[来來]源\s?[:：]|责任编辑|发文字号")
_NEIGHBOURS = re.compile("[上下]一[篇条條]")
# A regulation counts its articles in the same words (本办法共32条), so records or pages must be named too.
_PAGER = re.compile(r"[尾末][页頁]|共\s?\d+\s?[条條]\s*(?:记录|記錄|[^。]{0,20}[页頁])")
_COUNTED = re.compile(r"\b[1-9]\d+ (?:results|products|items)\b|showing \d+ ?(?:[-–]|to|of) ?\d")
# Publishing systems name a page's template in the classes of its <body>.
_LIST_TEMPLATE = re.compile(
    r"(?<!\S)(?:archive|category|blog|search-results|\S*(?:template|page|type)-{1,2}(?:collection|category|list(?:ing)?)"
    r"|\S*category-(?:view|page)|\S*taxonomy-term|plp)(?!\S)"
)
_BUYING = ("add to cart", "add to bag", "add to basket", "加入购物车")
_SORTING = ("sort by", "filter by", "load more", "older posts", "next page", "clear all", "综合排序")


def clues_in(url: str, metadata: Metadata, substance: Substance) -> list[Clue]:
    declared = [*_of_metadata(metadata)]
    markup = () if Clue.ONE_PRODUCT in declared or Clue.ONE_ARTICLE in declared else _of_markup(substance)
    return [*_of_address(url), *declared, *markup, *_of_shape(substance), *_of_words(substance)]


def _of_markup(substance: Substance) -> Iterator[Clue]:
    if _LIST_TEMPLATE.search(substance.body_classes):
        yield Clue.LIST_TEMPLATE
    # A story's heading says something. A category's only names it.
    elif substance.heading.isascii() and 0 < len(substance.heading.split()) <= 3:
        yield Clue.SHORT_HEADING


def _of_address(url: str) -> Iterator[Clue]:
    try:
        address = urlsplit(url[:_MAX_URL_CHARACTERS].lower())
    except ValueError:
        return
    if not address.netloc:
        return
    path = address.path.rstrip("/")
    words = len(re.findall(r"[^\W\d_]+", path.rpartition("/")[2].partition(".")[0]))
    if _ITEM_QUERY.search(address.query):
        yield Clue.ITEM_ADDRESS
    elif _FRONT.fullmatch(path):
        # A script may choose any page by what follows "#", or by a number in the query.
        if not (address.fragment or re.search(r"=\d+(?:&|$)", address.query)):
            yield Clue.FRONT_PAGE
    elif _INDEX.search(path) or _LIST_QUERY.search(address.query):
        yield Clue.INDEX_ADDRESS
    else:
        section = _SECTION.search(path)
        if _ITEM.search(path, section.start() + 1 if section else 0):
            yield Clue.ITEM_ADDRESS
        elif section:
            yield Clue.SECTION_ADDRESS
        elif 0 < words <= 2 and not re.search(r"\d{3}", path):
            yield Clue.SHORT_ADDRESS
        if words >= 4:
            yield Clue.TITLE_ADDRESS


def _of_metadata(metadata: Metadata) -> Iterator[Clue]:
    types, tags = metadata.schema_types, metadata.tags
    articles = sum(count for name, count in types.items() if _ARTICLE_TYPE.search(name))
    products = 1 if types["productgroup"] == 1 else types["product"]
    # China's government sites must give ColumnName on a column's page, and ArticleTitle as well on an article's.
    is_article = 0 < articles <= 3 or "articletitle" in tags
    is_collection = any(types[name] for name in _COLLECTION_TYPES) or metadata.open_graph_type == "product.group"
    if metadata.open_graph_type in ("product", "og:product", "product.item") or (
        0 < products <= 3 and not is_collection
    ):
        yield Clue.ONE_PRODUCT
    elif is_collection or (not is_article and (max(articles, products) > 5 or "columnname" in tags)):
        yield Clue.COLLECTION
    if is_article:
        yield Clue.ONE_ARTICLE
    if metadata.open_graph_type == "article":
        yield Clue.CALLED_ARTICLE
    if "article:published_time" in tags or "pubdate" in tags:
        yield Clue.DATED


def _of_shape(substance: Substance) -> Iterator[Clue]:
    story, prose = substance.story_bytes, substance.prose_bytes
    if story >= 1_800 and story >= 0.3 * prose:
        yield Clue.LONG_STORY
    else:
        stands_out = story >= 0.45 * prose
        if story >= 300 and stands_out:
            yield Clue.STORY
        elif prose < 200:
            yield Clue.NO_PROSE
        # News sites surround even a short story with headlines.
        if (
            substance.headline_links >= 8
            and substance.headline_bytes >= 0.3 * prose
            and not (story >= 700 and stands_out)
        ):
            yield Clue.MOSTLY_LINKS
        if substance.linked_titles >= 12:
            yield Clue.CARDS
        if len(DATE.findall(substance.text)) >= 10:
            yield Clue.MANY_DATES
    if prose >= max(500, 6 * substance.headline_bytes):
        yield Clue.MOSTLY_PROSE


def _of_words(substance: Substance) -> Iterator[Clue]:
    text = substance.text.lower()
    prices = len(_PRICE.findall(text))
    if prices >= 24:
        yield Clue.MANY_PRICES
    elif prices and 0 < sum(map(text.count, _BUYING)) <= 3:
        yield Clue.FOR_SALE
    if any(phrase in text for phrase in _SORTING) or _PAGER.search(text) or _COUNTED.search(text):
        yield Clue.LIST_CONTROLS
    elif 0 < len(_DATELINE.findall(text)) <= 5:
        yield Clue.DATELINE
    if _NEIGHBOURS.search(text):
        yield Clue.NEIGHBOURS
