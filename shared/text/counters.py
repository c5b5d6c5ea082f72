"""What a page says differently at each fetch, without having changed."""

import re

COUNTER = re.compile(
    r"(?:浏览|阅读|点击|访问|评论|点赞|下载|瀏覽|閱讀|點擊|人气)(?:次数|次數|[量数數率])?\W{0,3}[\d,.]+[万kK]?次?"
    r"|[\d,.]{1,12}[万kKM]? ?(?:views|reads|comments|likes|shares|[次人](?:浏览|阅读|点击|参与)|条评论)"
    r"|(?:views|reads|comments|hits)\W{1,3}[\d,.]+|\d{1,3} ?(?:分钟|小时|天|minutes?|hours?|days?) ?(?:前|ago)",
    re.IGNORECASE,
)
