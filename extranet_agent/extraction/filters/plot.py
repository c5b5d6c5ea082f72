"""An evaluation as a picture: precision, recall and time, one row for each model or fusion."""

import io
import warnings
from collections.abc import Sequence

from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure

from extranet_agent.extraction.filters.evaluation import Score
from shared.messages import Message

FORMATS = ("png", "svg", "pdf")

_CHINESE_FONTS = ("Microsoft YaHei", "SimHei", "Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Micro Hei")
_LABEL_CHARACTERS = 60


def draw(scores: Sequence[Score], best: Score, file_format: str) -> bytes:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    chinese = [name for name in _CHINESE_FONTS if name in installed][:1]

    def label(message: Message) -> str:
        return str(message) if chinese else message.en

    with rc_context({"font.family": ["DejaVu Sans", *chinese]}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(11, 1.6 + 0.34 * len(scores)), layout="constrained")
        quality, speed = figure.subplots(1, 2, sharey=True, width_ratios=[5, 2])
        rows = range(len(scores))
        for shift, name, colour, shares in (
            (-0.2, Message("Precision", "精确率"), "#0072b2", [score.precision for score in scores]),
            (0.2, Message("Recall", "召回率"), "#e69f00", [score.recall for score in scores]),
        ):
            places = [row + shift for row in rows]
            bars = quality.barh(places, [100 * share for share in shares], 0.38, color=colour, label=label(name))
            quality.bar_label(bars, fmt="%.0f", padding=2, fontsize=7)
        quality.set_yticks(rows, [str(score.fusion)[:_LABEL_CHARACTERS] for score in scores])
        quality.set(xlim=(0, 106), ylim=(len(scores) - 0.5, -0.5), xlabel="%")
        bars = speed.barh(rows, [score.milliseconds for score in scores], 0.6, color="#777777")
        speed.bar_label(bars, fmt="%.2f", padding=2, fontsize=7)
        speed.margins(x=0.2)
        speed.set_xlabel(label(Message("Milliseconds a page", "每页毫秒数")))
        row = scores.index(best)
        quality.axhspan(row - 0.5, row + 0.5, color="#cdebd3", zorder=0, label=label(Message("Recommended", "推荐")))
        figure.legend(loc="outside upper center", ncols=3, frameon=False)
        picture = io.BytesIO()
        figure.savefig(picture, format=file_format, dpi=120)
    return picture.getvalue()
