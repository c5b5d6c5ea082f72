import json
import threading

import pytest

from extranet_agent import secrets
from extranet_agent.operations import gathering
from extranet_agent.operations.translating import translate_waiting
from extranet_agent.store import log, tasks
from extranet_agent.translation.checking import checked
from extranet_agent.translation.service import ServiceError
from tests.support.gathering import page


@pytest.mark.parametrize(
    ("original", "reply", "passes"),
    [
        ("Firm pays $5.4 billion for 1,200 shops", "该公司以54亿美元收购1200家门店", True),
        ("Firm pays $5.4 billion for its rival", "该公司以5.4亿美元收购对手", False),
        ("Twenty-one died on Dec. 10, police said", "警方称12月10日有二十一人死亡", True),
        ("Twelve died in the blaze, police said", "警方称火灾中有二十人死亡", False),
        ("Prices rose 3.2 percent in the year", "物价全年上涨３.２％", True),
        ("Prices rose 3.2 points in the year", "物价全年上涨百分之三", False),
        ("A 15 km line opens to some joy", "一条15千米的线路开通，一些人十分高兴", True),
        ("Talks resume in the capital", "Talks resume in the capital", False),
        ("Talks resume in the capital today", "会谈在首都恢复，详情请见 www.a.example", False),
        ("Talks resume in the capital today", "<b>会谈今天在首都恢复</b>", False),
        ("Talks resume", "会谈恢复。" * 20, False),
    ],
)
def test_a_reply_passes_only_with_the_originals_figures(original, reply, passes):
    assert checked(reply, original) == (reply if passes else "")


def test_thinking_and_hidden_characters_are_dropped():
    assert checked("<think>1 or 2?</think>\n译文：会谈\u202e恢复\x00", "Talks resume") == "会谈恢复"


def serve(agent, answer, **settings):
    def complete(request):
        reply = answer(json.loads(request.body)["messages"][-1]["content"])
        request.reply(json.dumps({"choices": [{"message": {"content": reply}}]}), "application/json")

    agent.web.route("/v1/chat/completions", complete)
    agent.home.write_settings("translation", {"url": agent.web.url("/v1"), **settings})


def test_a_foreign_article_is_logged_with_its_translation_once(agent):
    english = agent.web.put("/en", page("Harbour budget agreed"))
    chinese = agent.web.put(
        "/zh", page("港口预算获批", paragraphs=["市议会今天批准了港口明年的预算，码头将扩建。" * 9])
    )
    agent.follow(english, chinese)
    secrets.put(agent.home, "key", "k-1")
    serve(agent, lambda text: "港口预算获通过" if text.startswith("Harbour") else "会上讨论了99项。", key_secret="key")
    gathering.gather(agent)
    translate_waiting(agent)
    assert (agent.article(english).translated_title, agent.article(english).translated_gist) == ("港口预算获通过", "")
    assert not agent.article(chinese).translated_title
    asked = [one.headers["Authorization"] for one in agent.web.requests if one.method == "POST"]
    assert asked == ["Bearer k-1"] * 2
    before = agent.article(english)
    agent.gather(days=2)
    assert agent.web.hits["/en"] > 1
    assert agent.article(english) == before


def test_a_slow_or_absent_service_holds_up_nothing_and_is_tried_again(agent):
    agent.follow(url := agent.web.put("/en", page("Harbour budget agreed")))
    release = threading.Event()
    serve(agent, lambda text: release.wait(200) and None, wait_seconds=0)
    assert gathering.gather(agent).articles == 1
    assert log.waiting(agent.db) == 1
    release.set()
    for thread in threading.enumerate():
        if thread.name == "translating":
            thread.join()
    agent.follow(url, later := agent.web.put("/later", page("Bridge opens")))
    agent.gather()
    for status, body in ((503, "busy"), (400, "no such model"), (200, "<html>"), (200, "x" * 300_000)):
        agent.web.put("/v1/chat/completions", body, status=status)
        with pytest.raises(ServiceError):
            translate_waiting(agent)
    assert "translation service failed" in tasks.problems(agent.db)["translate"].en
    serve(agent, lambda text: "大桥通车")
    translate_waiting(agent)
    assert agent.article(later).translated_title == "大桥通车"
    assert not tasks.problems(agent.db)
