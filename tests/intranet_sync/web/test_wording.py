"""Templates carry both languages in `{% say %}`, so English outside it has no translation."""

import re
from pathlib import Path
from string import Formatter

from lxml import html

TEMPLATES = sorted(Path(__file__).parents[3].glob("[a-z]*/*/templates/**/*.html"))
SAY = re.compile(r"""{% say (["'])(.*?)\1 (["'])(.*?)\3(.*?)%}""")
NAMES = {"CSV", "Atom", "English", "PBOC"}


def test_every_sentence_has_its_chinese_and_its_values():
    sentences = [found for path in TEMPLATES for found in SAY.findall(path.read_text(encoding="utf-8"))]
    assert len(sentences) == sum(path.read_text(encoding="utf-8").count("{% say ") for path in TEMPLATES) > 200
    for _, english, _, chinese, values in sentences:
        assert re.search("[\u4e00-\u9fff]", chinese), english
        used = {name for text in (english, chinese) for _, name, _, _ in Formatter().parse(text) if name}
        assert used == set(re.findall(r" (\w+)=", values)), english


def test_no_template_has_english_of_its_own():
    for path in TEMPLATES:
        page = html.fromstring("<p></p>" + re.sub(r"{%.*?%}|{{.*?}}|{#.*?#}", " ", path.read_text(encoding="utf-8")))
        shown = page.xpath("//text()[not(ancestor::code)] | //@title | //@aria-label | //@placeholder | //@alt")
        assert set(re.findall(r"[A-Za-z]{3,}", " ".join(shown))) <= NAMES, path
