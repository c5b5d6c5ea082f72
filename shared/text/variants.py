"""Words that are written in more than one way: Chinese even after conversion to Simplified, and English."""

import re
from collections.abc import Iterator
from itertools import combinations, islice, product

# Each is another shape of the second character, never a word of its own. OpenCC leaves them.
_SHAPES = (
    "砲炮 𪿫炮 簷檐 痺痹 睪睾 鲶鲇 妳你 牠它 銲焊 劵券 戸户 靑青 淸清 槪概 値值 吿告 硏研 倂并 塡填 尙尚 鄕乡 屛屏 "
    "甁瓶 迺乃 廼乃 亁干 囯国 凖准 竝并 揹背 籐藤 荳豆 伕夫 隄堤 瑯琅 燄焰 菓果 鎗枪 拏拿 暱昵 讬托 谘咨 搾榨 麺面 "
    "兎兔 刦劫 刼劫 効效 勅敕 呉吴 囘回 囬回 坵丘 塲场 壻婿 妬妒 姪侄 娯娱 嬭奶 寃冤 寳宝 尅克 峩峨 𪨷岩 廐厩 徳德 "
    "慙惭 慴慑 戯戏 挿插 掲揭 搥捶 撃击 擧举 攷考 晩晚 暦历 朶朵 栢柏 歩步 歳岁 歴历 毎每 氷冰 汚污 涙泪 渉涉 渇渴 "
    "濶阔 煑煮 煖暖 燐磷 犂犁 畧略 疉叠 疎疏 皐皋 瞇眯 稭秸 窓窗 窰窑 紥扎 緜绵 縂总 罸罚 脇胁 蔴麻 薫薰 虗虚 讃赞 "
    "賛赞 鉄铁 鐡铁 銭钱 鑛矿 隣邻 雑杂 靭韧 韮韭 飜翻 飮饮 鬪斗 鬭斗 鬬斗 黒黑 黙默 愼慎 巓巅 顚颠 郞郎 厰厂 餽馈 "
    "倣仿 姉姊 廻回 徧遍 揑捏 毘毗 踫碰 隷隶 髪发 邨村"
)
_STANDARD = {pair[0]: pair[1] for pair in _SHAPES.split()}
_NUMERAL = "[一二三四五六七八九〇]"
# Typists put a circle for the zero of 二〇二〇年.
_OTHER_SHAPE = re.compile(f"[{''.join(_STANDARD)}○◯](?:(?<![○◯])|(?<={_NUMERAL}.)|(?<={_NUMERAL}[○◯].))")

# Two characters in one script and one in the other, or converted only beside certain neighbours: 乾燥 but 乾隆.
_SAME = "着著 账帐"
_BY_NEIGHBOURS = (
    "干乾 借藉 沉沈 厘釐 克剋 坯坏 钟锺 于於 升昇陞 征徵 秘祕 溪谿 径迳 了瞭 复覆 链炼 咤吒 么麽幺 划画 泛氾 捍扞 "
    "巨钜 苔薹 搜蒐 苏甦 蒙濛 具俱 仿彷 札劄 象像 只祇 腭颚 姐姊"
)
_WORDS = "什么=甚么 身份=身分 部分=部份 成分=成份 过分=过份 水分=水份 唯一=惟一 英里=英哩 订单=定单 模板=模版"
_ENGLISH = (
    "aluminium=aluminum analogue=analog behaviour=behavior catalogue=catalog centre=center colour=color "
    "defence=defense endeavour=endeavor enrolment=enrollment favour=favor fibre=fiber flavour=flavor grey=gray "
    "honour=honor jewellery=jewelry judgement=judgment kilometre=kilometer labour=labor licence=license litre=liter "
    "manoeuvre=maneuver metre=meter mould=mold neighbour=neighbor offence=offense paediatric=pediatric "
    "programme=program rumour=rumor sceptic=skeptic sulphur=sulfur theatre=theater tumour=tumor vapour=vapor "
    "harbour=harbor"
)
_ENDING = r"(?=(?:s|d|ed|ing|al|able|hood)?\b)"
_S_OR_Z = r"(?<=[a-z]{3}[iy])[sz](?=(?:e[sdr]?|ers|ing|ations?|ational)\b)"
MAX_SPELLINGS = 12


def _others(groups: list[list[str]]) -> dict[str, list[str]]:
    return {one: [other for other in group if other != one] for group in groups for one in group}


_ALONE = _others([list(group) for group in _SAME.split()])
_IN_WORDS = _ALONE | _others([*map(list, _BY_NEIGHBOURS.split()), *(pair.split("=") for pair in _WORDS.split())])
_IN_ENGLISH = _others([pair.split("=") for pair in _ENGLISH.split()])
_OTHERS = _IN_WORDS | _IN_ENGLISH | _others([["s", "z"]])
_VARYING = re.compile(
    "|".join([*sorted(_IN_WORDS, key=len, reverse=True), rf"\b(?:{'|'.join(_IN_ENGLISH)}){_ENDING}", _S_OR_Z])
)


def standard_shapes(text: str) -> str:
    return _OTHER_SHAPE.sub(lambda found: _STANDARD.get(found[0], "〇"), text)


def other_spellings(simplified: str, typed: str) -> list[str]:
    """How else a normalised text may hold these words, the nearest first. `typed` is how they were written.

    Alone, 画 is not 划. So one character stands only for itself as typed, and for what is the same everywhere.
    """
    if len(simplified) == 1:
        return [
            *_ALONE.get(simplified, ()),
            *(one for one in _IN_WORDS.get(simplified, ()) if one == typed.strip()),
        ]
    return list(islice(_respelled(simplified), MAX_SPELLINGS))


def _respelled(text: str) -> Iterator[str]:
    places = list(_VARYING.finditer(text))
    for count in range(1, len(places) + 1):
        for chosen in combinations(places, count):
            for others in product(*(_OTHERS[place[0]] for place in chosen)):
                spelling = text
                for place, other in reversed(list(zip(chosen, others, strict=True))):
                    spelling = spelling[: place.start()] + other + spelling[place.end() :]
                yield spelling
