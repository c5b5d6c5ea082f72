"""From one mail to its leads."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from extranet_agent.links.account_links import is_account_label, is_account_link, is_opt_out_sentence
from extranet_agent.links.unwrapping import opacity
from extranet_agent.model.clean_leads import one_line, tidy, without_markup
from extranet_agent.model.lead import Batch, Lead
from extranet_agent.polling.mail import services
from extranet_agent.polling.mail.body_links import Link, html_links, text_links
from extranet_agent.polling.mail.mime import Letter, read_letters
from extranet_agent.polling.mail.services import Service
from shared.messages import Message
from shared.urls import canonical, within

_SMALL_PRINT = re.compile(
    r"privacy(?: policy| notice| statement)?|terms(?: of (?:use|service)| (?:and|&) conditions)?"
    r"|(?:contact|about)(?: us)?|help(?: center)?|advertise(?: with us)?|(?:send )?feedback"
    r"|share|tweet|facebook|twitter|linkedin|instagram|youtube"
    r"|tell a friend|liking|following|logo|receive this alert as rss feed|rss"
    r"|(?:see|view) (?:more|all) results|查看(?:更多|所有)[结結]果"
    r"|隐私(?:政策|声明)|隱私權?政策|联系我们|聯絡我們|关于我们|服务条款|分享",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!。！|]\s|[。！]")
_DAILY_LIMIT = re.compile(r"daily limit|(?:paused|disabled) for 24 hours", re.IGNORECASE)


def is_allowed(sender: str, allowed: Sequence[str]) -> bool:
    """`allowed` holds addresses and domains. When it is empty, everyone is."""
    domains = [entry.lower().lstrip("*@") for entry in allowed if "@" not in entry.lstrip("*@")]
    return not allowed or sender in map(str.lower, allowed) or within(sender.rpartition("@")[2], *domains)


def read_mail(data: bytes, senders: Sequence[str] = ()) -> Batch:
    """The leads in a mail and the mails attached to it. Raises SourceError for one beyond the limits."""
    letters = read_letters(data)
    # Only the outer sender counts: anyone can attach a mail that claims to be from someone else.
    outer = letters[0]
    if not is_allowed(outer.sender, senders) or (senders and outer.forged):
        domain = one_line(outer.sender.rpartition("@")[2], 100) or "?"
        note = Message(
            f"A mail from {domain} was passed over: its sender is not on the list, or is forged.",
            f"已跳过一封来自 {domain} 的邮件：发件人不在名单内，或系伪造。",
        )
        return Batch(notes=(note,))
    leads: list[Lead] = []
    notes = []
    # A forwarder's quotation may repeat the attached mail's opt-out link.
    barred = {
        canonical(text_link.target) for letter in letters for text_link in text_links(" ".join(letter.account_urls))
    }
    for letter in letters:
        links = html_links(letter.html) or text_links(letter.text)
        found = services.recognise(letter, links)
        leads += _alert_leads(found, letter, links, barred) if found else _newsletter_leads(links, barred)
        if services.F5BOT in found and _DAILY_LIMIT.search(letter.text or without_markup(letter.html)):
            notes.append(
                Message(
                    "F5Bot says that a keyword reached its daily limit and is paused for 24 hours. Narrow the keyword.",
                    "F5Bot 通知：某个关键词已达每日上限，将暂停 24 小时。请缩小关键词范围。",
                )
            )
    return Batch(tuple(tidy(leads)), notes=tuple(notes))


def _alert_leads(found: list[Service], letter: Letter, links: list[Link], barred: set[str]) -> Iterator[Lead]:
    queries = {service: services.subject_query(service, letter.subject) for service in found}
    hidden = _account_targets([link for link in links if opacity(link.target) == "tracker"]) | barred
    for link in links:
        for service in found:
            queries[service] = services.heading_query(service, link.above) or queries[service]
        if canonical(link.target) in hidden:
            continue
        if opacity(link.target) == "tracker" and len(link.layers) == 1:
            # A gateway such as Mimecast hides the shape of every link, so only its text is left to judge by.
            owner = found[0] if link.label and not _is_small_print(link) and not link.before.endswith("|") else None
        else:
            owner = next((service for service in found if service.is_result(link)), None)
        if owner:
            yield replace(_described(link, owner), query=queries[owner])


def _described(link: Link, service: Service) -> Lead:
    if link.written_out:
        title, *rest = _paragraph_above(link) or [""]
        return Lead(link.target, title, " ".join(rest))
    if not link.label:
        return Lead(link.target)
    lines = link.below
    # A short first line over the snippet names the publisher, or a paper's authors.
    byline = lines[0] if len(lines) > 1 and len(lines[0]) < 200 and not lines[0].endswith(("...", "…")) else ""
    if service is services.SCHOLAR and byline:
        authors, _, venue = byline.partition(" - ")
        return Lead(link.target, link.label, " ".join(lines[1:]), author=authors, publisher=venue)
    if service is services.GOOGLE_ALERTS and byline:
        return Lead(link.target, link.label, lines[1], publisher=byline)
    return Lead(link.target, link.label, lines[0] if lines else "")


def _paragraph_above(link: Link) -> list[str]:
    lines = [*link.above, link.before] if link.before else link.above
    return list(takewhile(bool, reversed(lines)))[::-1]


def _account_targets(links: list[Link]) -> set[str]:
    """An address that is an account link anywhere in a mail is one everywhere in it."""
    return {canonical(link.target) for link in links if _acts_on_account(link)}


def _acts_on_account(link: Link) -> bool:
    if is_account_link(link.target) or is_account_label(link.label):
        return True
    before, after = _SENTENCE_END.split(link.before)[-1], _SENTENCE_END.split(link.after)[0]
    if link.label and not link.label.startswith("http"):
        # A long label is a headline, unless it speaks to the reader about this very mail.
        if len(link.label.encode()) > 30:
            return is_opt_out_sentence(link.label) and bool(
                re.search(r"(?i)\b(?:you|your|here|these)\b|[您你]|此|[这這]", link.label)
            )
        vague = re.search(r"(?i)\b(?:here|link|click)\b|[这這][里裡]|此|[点點]", link.label)
        around = [before, after, f"{before} {link.label} {after}" if vague else ""]
        around += [link.before or "".join(link.above[-1:])] if vague else []
    else:
        around = [before or next(filter(None, reversed(link.above[-2:])), ""), after]
    return any(is_opt_out_sentence(text) or (not link.label and is_account_label(text)) for text in around)


def _is_small_print(link: Link) -> bool:
    return bool(_SMALL_PRINT.fullmatch(link.label or link.before.strip(" :：")))


def _newsletter_leads(links: list[Link], barred: set[str]) -> Iterator[Lead]:
    barred = barred | _account_targets(links)
    for link in links:
        if canonical(link.target) in barred or services.is_furniture(link.target) or _is_small_print(link):
            continue
        if link.label:
            title = "" if link.label.startswith("http") else link.label
            yield Lead(link.target, title, link.after if len(link.after) > 20 else "".join(link.below[:1]))
        elif link.written_out:
            yield Lead(link.target, (link.before or "".join(_paragraph_above(link)[:1])).strip(" :：（([-*"))
        elif not opacity(link.target):
            # A wordless picture behind a tracker could be the opt-out button.
            yield Lead(link.target)
