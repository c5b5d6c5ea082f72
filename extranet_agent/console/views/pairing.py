"""Pairing with a portal, and carrying on after either side was restored."""

from pathlib import Path

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import urlencode

from bundle_format.engine import lineage, pairing, trusting
from extranet_agent.console.pages import action, confirm, page, posted, posted_folder
from extranet_agent.operations import ferry
from extranet_agent.operations.agent import Agent
from shared.messages import Message
from shared.web.responses import notify


@page
def overview(request: HttpRequest, agent: Agent) -> HttpResponse:
    context = pairing.overview(agent.station, ferry.offered_sticks(agent), request.GET.get("path", ""))
    return render(request, "console/pairing.html", {"pairing": context, "set_aside": lineage.set_aside(agent.station)})


@action
def write(request: HttpRequest, agent: Agent) -> HttpResponse:
    stick = posted_folder(request)
    pairing.write_identity(agent.station, stick)
    notify(
        request,
        Message(
            f"The identity is on {stick}. Carry it to the portal, and open Ferry, then Pairing.",
            f"身份文件已写入 {stick}。请把它带到内网门户，打开“摆渡”中的“配对”。",
        ),
    )
    return redirect("/pairing/?" + urlencode({"path": str(stick)}))


@action
def trust(request: HttpRequest, agent: Agent) -> Message:
    peer = pairing.trust(agent.station, Path(posted(request, "file")), posted(request, "fingerprint"))
    return Message(f"The fingerprints agree. {peer.label} is trusted.", f"指纹一致。已信任 {peer.label}。")


@action
def distrust(request: HttpRequest, agent: Agent) -> Message:
    peer = agent.station.peers.find(posted(request, "peer"))
    confirm(
        request,
        Message(f"Stop trusting {peer.label}?", f"不再信任 {peer.label}？"),
        Message(
            "No bundle goes to it or is taken from it until you pair again.",
            "重新配对之前，不再向它导出，也不再接收它的回程包。",
        ),
        Message("Stop trusting", "不再信任"),
    )
    trusting.remove(agent.station, peer.id)
    return Message(f"{peer.label} is no longer trusted.", f"已不再信任 {peer.label}。")


@action
def adopt(request: HttpRequest, agent: Agent) -> Message:
    peer, arrival = lineage.find_set_aside(agent.station, posted(request, "bundle"))
    confirm(
        request,
        Message(f"Was {peer.label} really restored from a backup?", f"{peer.label} 确实恢复过备份吗？"),
        Message(
            "Ask its administrator. If it was not, this bundle comes from a copy of it.",
            "请向其管理员确认。如果没有，该摆渡包就来自它的克隆机。",
        ),
        Message("Adopt", "采纳"),
    )
    lineage.adopt(agent.station, arrival.bundle)
    return Message("Adopted. Now ferry that stick again.", "已采纳。请对该 U 盘再摆渡一次。")


@action
def dismiss(request: HttpRequest, agent: Agent) -> Message:
    lineage.dismiss(agent.station, posted(request, "bundle"))
    return Message("It is set aside.", "已搁置。")


@action
def new_epoch(request: HttpRequest, agent: Agent) -> Message:
    confirm(
        request,
        Message("Begin a new epoch?", "开始新纪元？"),
        Message(
            "The next stick carries everything, and each portal's administrator must adopt it.",
            "下次摆渡将携带全部内容，且须由各门户的管理员采纳。",
        ),
        Message("Begin a new epoch", "开始新纪元"),
    )
    epoch = lineage.begin_epoch(agent.station)
    return Message(f"Epoch {epoch} has begun. Ferry a stick now.", f"第 {epoch} 纪元已开始。请现在摆渡一次。")
