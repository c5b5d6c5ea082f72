import base64
import json
import mailbox
import re
from datetime import UTC
from email import message_from_bytes
from email.message import EmailMessage

import pytest

from extranet_agent.model.errors import SourceError
from extranet_agent.polling.from_file import read_saved_leads
from extranet_agent.polling.mail.leads import read_mail
from tests.support.sources import SAMPLES, mail, story, story_mail, urls

EXPECTED = json.loads((SAMPLES / "expected.json").read_bytes())
ALERTS = ["mail/google-daily-en.eml", "mail/scholar-en.eml", "mail/talkwalker.eml", "mail/f5bot.eml"]
TRACKER = "https://links.example.com/ls/click?upn="


def sample(name):
    return (SAMPLES / name).read_bytes()


def html_of(name):
    part = next(part for part in message_from_bytes(sample(name)).walk() if part.get_content_type() == "text/html")
    return part.get_payload(decode=True).decode()


def forwarded(data, sender="colleague@example.org", as_file=False):
    outer = EmailMessage()
    outer["From"], outer["Subject"] = sender, "转发：快讯"
    outer.set_content("请查收。")
    if as_file:
        outer.add_attachment(data, "application", "octet-stream", filename="快讯.eml")
    else:
        outer.add_attachment(message_from_bytes(data))
    return outer.as_bytes()


@pytest.mark.parametrize("name", [name for name in EXPECTED if "not-a-feed" not in name])
def test_each_sample_gives_its_targets_in_order(name):
    assert urls(read_saved_leads(SAMPLES / name, UTC)) == EXPECTED[name]


@pytest.mark.parametrize("name", ALERTS)
def test_an_alerts_leads_have_a_title_a_snippet_and_the_query(name):
    leads = read_mail(sample(name)).leads
    assert all(lead.title and lead.query for lead in leads)
    assert leads[0].snippet


def test_a_digest_gives_each_lead_the_query_that_found_it():
    leads = read_mail(sample("mail/google-digest.eml")).leads
    assert [lead.query for lead in leads if lead.url.endswith("port-fees-and-tariffs")] == [
        "port fees",
        "tariff review",
    ]


@pytest.mark.parametrize("name", ALERTS)
@pytest.mark.parametrize("as_file", [False, True])
def test_an_alert_forwarded_as_an_attachment(name, as_file):
    assert urls(read_mail(forwarded(sample(name), as_file=as_file))) == EXPECTED[name]


@pytest.mark.parametrize("name", ALERTS)
def test_an_alert_forwarded_inline_is_known_by_its_links(name):
    body = f'<p>FYI</p><div>{html_of(name)}</div><p>Sent from <a href="https://phone.example.com/">my phone</a></p>'
    assert urls(read_mail(mail(body, html=True, subject="Fwd: alert"))) == EXPECTED[name]


def test_an_alert_whose_every_link_a_gateway_hid_keeps_only_headlines():
    numbers = {}

    def hide(found):
        return f'href="https://url.uk.m.mimecastprotect.com/s/{numbers.setdefault(found[1], len(numbers))}"'

    body = re.sub(r'href="([^"]+)"', hide, html_of("mail/google-daily-en.eml"))
    leads = read_mail(mail(body, html=True, sender="googlealerts-noreply@google.com")).leads
    assert [lead.title for lead in leads] == [lead.title for lead in read_mail(sample(ALERTS[0])).leads]


@pytest.mark.parametrize(
    "footer",
    [
        '<a href="{}">Unsubscribe</a>',
        '<a href="{}"><img alt="Unsubscribe" src="b.png"></a>',
        '<a href="{}"><img src="b.png"></a>',
        'If you no longer wish to receive these emails, <a href="{}">click here</a>.',
        '<a href="{}">Click here</a> to unsubscribe.',
        '<a href="{}">Unsubscribe from Example Weekly</a>',
        '<a href="{}">Unsubscribe clerk@example.org from this list</a>',
        '<a href="{}">unsubscribe from all emails sent by Example Media Group Limited</a>',
        '<a href="{}">Remove me from this list</a>',
        'Had enough? <a href="{}">Leave this list</a>',
        '<a href="{}">View this email in your browser</a>',
        '如果您不想再收到此类邮件，请<a href="{}">点击这里</a>',
        '<a href="{}">退订示例周报</a>',
        '<a href="{}">取消訂閱</a>',
        "To unsubscribe, visit:<br>{}",
    ],
)
def test_an_opt_out_behind_the_articles_own_tracker_is_known_by_its_words(footer):
    body = f'<p><a href="{TRACKER}1">Why it is so hard to unsubscribe from gyms</a></p>' + footer.format(TRACKER + "2")
    assert urls(read_mail(mail(body, html=True))) == [TRACKER + "1"]


@pytest.mark.parametrize(
    "headline",
    [
        "Unsubscribe buttons must work, court rules",
        "退订难？市场监管部门出手整治",
        "How to opt out of the pension scheme",
    ],
)
def test_a_headline_about_opting_out_is_a_lead(headline):
    assert urls(read_mail(mail(f'<a href="{story(1)}">{headline}</a>', html=True))) == [story(1)]


def test_the_list_unsubscribe_target_and_images_are_never_leads():
    body = f'<a href="{story(1)}">One story</a> <a href="{story(2)}">Another story</a> <img src="{story(3)}">'
    assert urls(read_mail(mail(body, html=True, headers={"List-Unsubscribe": f"<{story(2)}>"}))) == [story(1)]


def test_plain_text_addresses_end_where_a_reader_would_end_them():
    wiki = "https://wiki.example.org/Bond_(finance)"
    text = f"见（{story(1)}），又见{story(2)}。\nSee {wiki}. (Also {story(3)})\n[Story]({story(4)})"
    assert urls(read_mail(mail(text))) == [story(1), story(2), wiki, story(3), story(4)]


@pytest.mark.parametrize("label", ["gb2312", "x-gbk", "gb_2312-80", "windows-936"])
def test_gbk_under_any_label(label):
    subject = base64.b64encode("Google 快讯 - 镕喆".encode("gbk")).decode()
    head = f"From: googlealerts-noreply@google.com\nSubject: =?{label}?B?{subject}?="
    head += f"\nContent-Type: text/html; charset={label}"
    body = f'<a href="https://www.google.com/url?url={story(1)}&ct=ga">示例镕喆公司获准发行绿色债券</a>'
    [lead] = read_mail(f"{head}\n\n{body}".encode("gbk")).leads
    assert (lead.title, lead.query) == ("示例镕喆公司获准发行绿色债券", "镕喆")


@pytest.mark.parametrize(
    ("sender", "allowed"),
    [
        ("News <NEWS@example.com>", True),
        ("anyone@letters.example.org", True),
        ("other@example.com", False),
        ("anyone@notexample.org", False),
        ('"news@example.com" <someone@example.net>', False),
    ],
)
def test_the_sender_list_holds_addresses_and_domains(sender, allowed):
    found = read_mail(story_mail(1, sender=sender), ["news@example.com", "@example.org"])
    assert (bool(found.leads), bool(found.notes)) == (allowed, not allowed)


def test_a_listed_sender_does_not_count_when_forged_or_only_attached():
    forged = story_mail(1, headers={"Authentication-Results": "mx.example.org; dmarc=fail"})
    attached = forwarded(story_mail(1), sender="someone@example.net")
    assert urls(read_mail(forged, ["example.org"])) == urls(read_mail(attached, ["example.org"])) == []


def test_f5bots_daily_limit_is_passed_on():
    notice = mail("Your keyword hit its daily limit and is paused for 24 hours.", sender="alerts@f5bot.com")
    assert "daily limit" in read_mail(notice).notes[0].en


def test_tags_that_are_never_closed_hide_no_link():
    assert urls(read_mail(mail("<font>" * 300 + f'<a href="{story(1)}">One story</a>', html=True))) == [story(1)]


def test_a_mail_with_old_macintosh_line_ends():
    assert urls(read_mail(re.sub(rb"\r?\n", b"\r", sample("mail/f5bot.eml")))) == EXPECTED["mail/f5bot.eml"]


def test_a_mail_with_links_without_end_is_refused():
    with pytest.raises(SourceError, match="more than 5,000 links"):
        read_mail(mail("\n".join(map(story, range(5001)))))


def test_a_mail_nested_without_end_is_refused():
    with pytest.raises(SourceError, match="nested too deeply"):
        read_mail(b"From: a@example.org\nContent-Type: message/rfc822\n\n" * 2000)


def test_a_folder_gives_each_mail_once_and_one_bad_file_stops_no_other(desk, tmp_path):
    folder = tmp_path / "快讯"
    (folder / "三月").mkdir(parents=True)
    (folder / "outlook.msg").write_bytes(b"\xd0\xcf\x11\xe0 not a mail")
    (folder / "notes.txt").write_text(story(9))
    (folder / "三月" / "notepad.eml").write_bytes(story_mail(1).decode().encode("utf-16"))
    source = desk.add(folder)
    found = desk.poll(source)
    assert urls(found) == [story(1)]
    assert ["outlook.msg" in problem.en for problem in found.problems] == [True]
    (folder / "new.eml").write_bytes(b"\xef\xbb\xbf\r\n" + story_mail(2))
    assert urls(desk.poll(source)) == [story(2)]


def test_a_maildir_mail_that_is_marked_read_is_not_read_again(desk, tmp_path):
    box = mailbox.Maildir(tmp_path / "Maildir")
    key = box.add(story_mail(1))
    (tmp_path / "Maildir/tmp/half").write_bytes(story_mail(2))
    source = desk.add(tmp_path / "Maildir")
    assert urls(desk.poll(source)) == [story(1)]
    (tmp_path / "Maildir/new" / key).rename(tmp_path / "Maildir/cur" / f"{key}!2,S")
    box.add(story_mail(3))
    assert urls(desk.poll(source)) == [story(3)]


def test_an_mbox_is_read_on_as_it_grows_and_again_once_compacted(desk, tmp_path):
    path = tmp_path / "alerts.mbox"

    def write(*numbers):
        path.write_bytes(b"".join(b"From a@example.org Thu Mar  5 09:30:00 2026\n" + story_mail(n) for n in numbers))

    write()
    source = desk.add(path)
    assert desk.poll(source).problems == ()
    write(*range(10))
    assert urls(desk.poll(source)) == [story(number) for number in range(10)]
    assert urls(desk.poll(source)) == []
    write(*range(11))
    assert urls(desk.poll(source)) == [story(9), story(10)]
    write(11, 12)
    assert urls(desk.poll(source)) == [story(11), story(12)]


def test_a_missing_mailbox_is_an_error_and_is_not_created(desk, tmp_path):
    (tmp_path / "box").mkdir()
    source = desk.add(tmp_path / "box")
    (tmp_path / "box").rmdir()
    with pytest.raises(SourceError, match="missing"):
        desk.poll(source)
    assert not (tmp_path / "box").exists()
