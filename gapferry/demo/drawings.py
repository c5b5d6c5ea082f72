"""The demo's pictures, drawn on the spot."""

import io
import math
import random
from collections.abc import Callable, Sequence

from PIL import Image, ImageDraw, ImageOps

# Drawn large and scaled down, which smooths the edges.
_WIDTH, _HEIGHT = 1920, 1080
_SHORE = 720
_INK = "#1d3346"

Pen = ImageDraw.ImageDraw


def _harbour(pen: Pen, chance: random.Random) -> None:
    for x in (260, 760, 1260):
        pen.line([(x, _SHORE), (x, 300), (x + 130, 300), (x + 130, _SHORE)], _INK, 16)
        pen.line([(x - 110, 300), (x + 380, 300), (x + 65, 170), (x - 110, 300)], _INK, 12)
    for column in range(14):
        for row in range(chance.randint(1, 4)):
            x, y = 190 + column * 108, _SHORE - 50 - row * 46
            pen.rectangle([x, y, x + 102, y + 42], chance.choice(("#c8553d", "#e9b44c", "#2a7f8e", "#f2efe6")))
    pen.polygon([(120, _SHORE - 4), (1820, _SHORE - 4), (1730, 820), (190, 820)], _INK)


def _turbines(pen: Pen, chance: random.Random) -> None:
    for x, height in ((300, 300), (700, 440), (1130, 340), (1480, 240), (1730, 170)):
        top, turn = _SHORE - height, chance.random() * math.tau
        pen.line([(x, _SHORE + 20), (x, top)], "white", height // 28)
        for blade in range(3):
            angle = turn + blade * math.tau / 3
            tip = (x + math.cos(angle) * height * 0.5, top + math.sin(angle) * height * 0.5)
            pen.line([(x, top), tip], "white", height // 40)


def _skyline(pen: Pen, chance: random.Random) -> None:
    for colour, tallest in (("#7f9bb0", 470), (_INK, 300)):
        for x in range(0, _WIDTH, 110):
            pen.rectangle([x, _SHORE - chance.randint(90, tallest), x + chance.randint(70, 110), _SHORE], colour)


def _hills(pen: Pen, chance: random.Random) -> None:
    for colour, height in (("#8fb3a3", 210), ("#4f8670", 90)):
        shift = chance.random() * 9
        ridge = [(x, _SHORE - height - math.sin(x / 260 + shift) * height / 2) for x in range(0, _WIDTH + 20, 20)]
        pen.polygon([(0, _SHORE), *ridge, (_WIDTH, _SHORE)], colour)
    for _ in range(12):
        x, y = chance.randint(200, 1200), chance.randint(110, 360)
        pen.line([(x - 24, y - 12), (x, y), (x + 24, y - 14)], _INK, 6)


_SCENES: dict[str, tuple[Callable[[Pen, random.Random], None], str]] = {
    "harbour": (_harbour, "#86aecb"),
    "turbines": (_turbines, "#4f8fc0"),
    "skyline": (_skyline, "#9a9cc8"),
    "hills": (_hills, "#a9cfd6"),
}


def _scene(kind: str) -> Image.Image:
    draw, sky = _SCENES[kind]
    image = ImageOps.colorize(Image.linear_gradient("L").resize((_WIDTH, _HEIGHT)), sky, "#ffe9c9", whitepoint=175)
    pen = ImageDraw.Draw(image)
    pen.ellipse([1560, 330, 1720, 490], "#fff6de")
    pen.rectangle([0, _SHORE, _WIDTH, _HEIGHT], "#3b7189")
    chance = random.Random(kind)
    for _ in range(60):
        x, y = chance.randrange(_WIDTH), chance.randrange(_SHORE + 30, _HEIGHT)
        pen.line([(x, y), (x + chance.randint(40, 160), y)], "#6599ad", 4)
    draw(pen, chance)
    return image


def _chart(kind: str, figures: Sequence[int]) -> Image.Image:
    image = Image.new("RGB", (_WIDTH, _HEIGHT), "#f4f1ea")
    pen = ImageDraw.Draw(image)
    for level in range(160, 961, 200):
        pen.line([(120, level), (1800, level)], "#d8d3c6", 4)
    step = 1680 / len(figures)
    points = [(120 + step * (place + 0.5), 960 - figure * 8.0) for place, figure in enumerate(figures)]
    if kind == "line":
        pen.line(points, "#2a7f8e", 16, joint="curve")
    for x, y in points:
        colour = "#c8553d" if (x, y) == points[-1] else "#2a7f8e"
        if kind == "line":
            pen.circle((x, y), 22, colour)
        else:
            pen.rectangle([x - step / 3, y, x + step / 3, 960], colour)
    return image


def drawing(kind: str, figures: Sequence[int]) -> bytes:
    """A PNG of a scene, or of `figures` as bars or a line."""
    output = io.BytesIO()
    (_chart(kind, figures) if figures else _scene(kind)).reduce(2).save(output, "PNG")
    return output.getvalue()
