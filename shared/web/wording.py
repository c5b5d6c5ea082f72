"""Text in the reader's language."""

import html
from datetime import date, datetime
from functools import lru_cache
from string import Formatter
from typing import Any

from django import template
from django.conf import settings
from django.utils import timezone
from django.utils.html import conditional_escape, escape
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from shared.messages import Message
from shared.text.normalising import has_han
from shared.web import responses
from shared.web.buttons import naming_buttons

register = template.Library()

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class _Sentence(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            return format_spec.split("|")[0 if value == 1 else 1]
        return f"{value:,}" if isinstance(value, int) else conditional_escape(value)


@register.simple_tag
def say(en: str, zh: str, **values: object) -> SafeString:
    """`{% say "{n} {n:story|stories}" "{n} 篇报道" n=total %}`. Both the sentence and its values are escaped."""
    sentence = _escaped(en, zh, get_language())
    return SafeString(_Sentence().format(sentence, **values)) if "{" in sentence or "}" in sentence else sentence


@lru_cache(maxsize=4096)
def _escaped(en: str, zh: str, language: str | None) -> SafeString:
    return escape(responses.said(Message(en, zh)))


@register.filter
def said(message: Message | None) -> str:
    return responses.said(message) if message else ""


@register.filter
def with_commands(text: str) -> SafeString:
    """A message written for the terminal, with a button or else code for each of its `commands`."""
    return naming_buttons(text, settings.SIDE)


@register.filter
def number(count: int) -> str:
    return f"{count:,}"


@register.filter
def language_of(text: str) -> str:
    """For `lang=`, which picks the fonts, the line breaking and a screen reader's voice."""
    return "zh-Hans" if has_han(text) else "en"


@register.filter
def day(when: date | None) -> str:
    if not when:
        return ""
    shown = local(when) if isinstance(when, datetime) else when
    year, month = shown.year, shown.month
    return responses.said(Message(f"{shown.day} {_MONTHS[month - 1]} {year}", f"{year}年{month}月{shown.day}日"))


@register.filter
def moment(when: datetime | None) -> str:
    return f"{day(when)} {local(when):%H:%M}" if when else ""


@register.filter
def age(when: datetime) -> str:
    minutes = int((timezone.now() - when).total_seconds() // 60)
    if minutes < 1:
        return responses.said(Message("just now", "刚刚"))
    if minutes < 60:
        return say("{n} {n:minute|minutes} ago", "{n} 分钟前", n=minutes)
    if minutes < 48 * 60:
        return say("{n} {n:hour|hours} ago", "{n} 小时前", n=minutes // 60)
    return say("{n} days ago", "{n} 天前", n=minutes // (24 * 60))


@register.filter
def marked(pieces: Any) -> SafeString:
    """A card's title or snippet, with what the reader searched for highlighted."""
    texts = ((html.escape(piece.text), piece.marked) for piece in pieces)
    return SafeString("".join(f"<mark>{text}</mark>" if is_marked else text for text, is_marked in texts))


def local(when: datetime) -> datetime:
    try:
        return timezone.localtime(when)
    except OverflowError:  # A page may claim the year 1 or 9999.
        return when
