"""Invented texts for the duplicate tests."""

from shared.duplicates.storage import Document

RAIL = """市轨道交通集团今天发布消息，地铁七号线一期工程将于3月18日开通运营，线路全长32.5公里，共设车站24座。
新线路连接城北高铁站和滨江科技园，沿线经过多个大型居住区，预计日均客流比去年增长12%，早高峰行车间隔为四分钟。
集团负责人表示，列车采用全自动驾驶技术，车厢内设有无线充电装置和轮椅停放区域，各车站均配备母婴室。
为方便乘客换乘，公交公司将同步调整沿线线路，并在主要车站周边增设共享单车停放点。"""

PORT = """The Eastmere port authority said on Tuesday that container traffic rose 4.2 percent in March, helped by grain.
The company handled 1,250,000 tonnes of cargo, and officials expect the new deep-water berth to open before the winter.
Dredging of the northern channel is complete, and pilots have begun training on the larger ships that will call there.
Local hauliers welcomed the figures but warned that the access road is already congested during the morning shift."""


def notice(number):
    """One of many from a single template."""
    return Document(
        f"notice-{number}",
        "停水通知",
        f"因管网改造施工，2026年{number % 12 + 1}月{number % 28 + 1}日9时起，"
        f"滨江路沿线约{100 + number}户居民暂停供水。\n"
        "请相关单位和居民提前做好储水准备，恢复供水初期可能出现短时水质浑浊，放水片刻即可正常使用。\n"
        "施工给您带来的不便，敬请谅解。",
    )


def without(text, *paragraphs):
    return "\n".join(line for place, line in enumerate(text.split("\n")) if place not in paragraphs)
