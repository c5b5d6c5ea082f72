"""Chinese and English in a picture, by RapidOCR with the models in its wheel. It uses one core."""

import os
import sys
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from types import SimpleNamespace
from typing import Any, NamedTuple

from PIL import Image

MEMORY_MEGABYTES = 2048
"""The address space that a confined process needs for it. About a quarter is ever resident."""
PAGE_SIDE = 2000
"""Lines are cut from a picture this long, and found on a smaller one: finding costs by the pixel, reading does not."""
_FINDING_SIDE = 1280
_MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}
_LEAST_SCORE, _SURE_SCORE = 0.5, 0.9
_LEAST_STRIP = 1200


class _Words(NamedTuple):
    middle: float
    height: float
    left: float
    width: float
    text: str
    score: float


def recognise(picture: Image.Image) -> str:
    """The lines of an RGB picture, from the top."""
    lines: list[list[_Words]] = []
    for words in sorted(one for one in _upright(picture) if one.score >= _LEAST_SCORE):
        if lines and words.middle - lines[-1][0].middle < min(words.height, lines[-1][0].height) / 2:
            lines[-1].append(words)
        else:
            lines.append([words])
    return "\n".join(" ".join(words.text for words in sorted(line, key=lambda one: one.left)) for line in lines)


def _upright(picture: Image.Image) -> list[_Words]:
    """The page is turned as a whole. RapidOCR's own way, line by line, turns good lines over and loses them."""
    found = list(_found(picture))
    if 2 * sum(words.height > 2 * words.width for words in found) > len(found):
        picture = picture.transpose(Image.Transpose.ROTATE_90)
        found = list(_found(picture))
    if 2 * _sure_length(found) < sum(words.width for words in found):
        return max(found, list(_found(picture.transpose(Image.Transpose.ROTATE_180))), key=_sure_length)
    return found


def _sure_length(found: list[_Words]) -> float:
    return sum(words.width for words in found if words.score >= _SURE_SCORE)


def _found(picture: Image.Image) -> Iterator[_Words]:
    """A long picture is read in strips that overlap, since its letters would vanish if it were shrunk whole."""
    step = max(picture.width, _LEAST_STRIP)
    if picture.height <= 2 * step:
        step = picture.height
    for start in range(0, picture.height, step):
        top = max(0, start - step // 8)
        result = _engine()(picture.crop((0, top, picture.width, min(picture.height, start + step + step // 8))))
        for number, text in enumerate(getattr(result, "txts", None) or ()):
            (left, upper), (right, lower) = result.boxes[number].min(axis=0), result.boxes[number].max(axis=0)
            if start <= (middle := top + (upper + lower) / 2) < start + step:
                yield _Words(middle, lower - upper, left, right - left, text, result.scores[number])


@cache
def _engine() -> Any:
    # ONNX Runtime would report its use to its maker. The variable counts only before the import.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import cv2
    import onnxruntime

    # RapidOCR imports an HTTP client for its downloads. An inside kit has none, and it must use none anywhere.
    real = sys.modules.pop("requests", None)
    sys.modules["requests"] = SimpleNamespace(Response=object)  # type: ignore[assignment]
    try:
        from rapidocr import RapidOCR
    finally:
        del sys.modules["requests"]
        if real:
            sys.modules["requests"] = real

    onnxruntime.disable_telemetry_events()
    cv2.setNumThreads(0)
    # Given no path, RapidOCR would download a model that it finds missing or damaged.
    paths = {f"{step}.model_path": str(files("rapidocr") / "models" / name) for step, name in _MODELS.items()}
    return RapidOCR(
        params={
            **paths,
            "Global.log_level": "critical",
            "Global.use_cls": False,
            "Global.text_score": 0,
            "Global.max_side_len": PAGE_SIDE,
            "Det.limit_type": "max",
            "Det.limit_side_len": _FINDING_SIDE,
            # A batch is padded to its longest line, and every line to this width.
            "Rec.rec_batch_num": 1,
            "Rec.rec_img_shape": [3, 48, 160],
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )
