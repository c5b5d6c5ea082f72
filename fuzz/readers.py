"""Fuzz the head, trust and volume readers with atheris.

    python fuzz/readers.py head|trust|volume [libFuzzer options, such as -max_total_time=60]

Inputs are signed or compressed after they are mutated, as a compromised sender would, so they reach the parsers.
Any exception but a reader's own refusal is a finding; libFuzzer saves its input as crash-*.
"""

import json
import random
import sys
import tempfile
from pathlib import Path
from typing import Any

import atheris

with atheris.instrument_imports(include=["bundle_format"]):
    from targets import TARGETS, Scene

# Byte flips seldom leave JSON valid, so these are put in place of whole values.
AWKWARD: list[Any] = [
    *(None, True, 0, 1, 2, -1, 1.5, 4096, 2**30, 2**31, 2**53 - 1, 2**53, 10**30, float("nan")),
    *("", "\0", "\ud800", "中" * 70, "a\n", "0" * 32, "0" * 64, "../x", "retraction", "article", "receipt", "portal"),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "1970-01-01T00:00:00Z", "2024-01-01T00:00:00"),
    *([], [[]], [0, 0], [5, 1], [[9, 2]], [[0, 2**53 - 1]], {}, {"en": "x"}, {"en": "\0", "zh": ""}),
]


def _changed(value: Any, chance: random.Random) -> Any:
    if isinstance(value, dict | list) and value and chance.random() < 0.9:
        place: Any = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if chance.random() < 0.1:
            del value[place]
        else:
            value[place] = _changed(value[place], chance)
        return value
    return chance.choice(AWKWARD)


def mutate(data: bytes, most_bytes: int, seed: int) -> bytes:
    chance, lines = random.Random(seed), data.split(b"\n")
    chosen = [number for number, line in enumerate(lines) if line.startswith(b"{")]
    if chosen and chance.random() < 0.6:
        number = chance.choice(chosen)
        try:
            lines[number] = json.dumps(_changed(json.loads(lines[number]), chance)).encode()
        except (ValueError, RecursionError):
            pass
        else:
            return b"\n".join(lines)[:most_bytes]
    return bytes(atheris.Mutate(data, most_bytes))


def main() -> None:
    program, name, *options = sys.argv
    folder = Path(tempfile.mkdtemp(prefix="gapferry-fuzz-"))
    target = TARGETS[name](Scene(folder))
    (corpus := folder / "corpus").mkdir()
    for number, seed in enumerate(target.seeds()):
        (corpus / str(number)).write_bytes(seed)
    arguments = [program, "-max_len=16384", "-timeout=20", "-rss_limit_mb=1024", *options, str(corpus)]
    atheris.Setup(arguments, target.read, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
