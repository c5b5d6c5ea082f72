"""Pairing with an outside computer, and following one that was restored."""

from pathlib import Path

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from bundle_format.engine import lineage, pairing, trusting
from bundle_format.engine.station import Station
from intranet_sync.ledger.station import station_of
from intranet_sync.people.accounts.roles import Role
from intranet_sync.web.access import requires, signed_in
from intranet_sync.web.application import current_home, offered_sticks
from intranet_sync.web.forms import posted, posted_path
from intranet_sync.web.views.ferry import tab
from shared.messages import Message
from shared.web.questions import confirm
from shared.web.responses import go_back, notify, reporting_refusal


@requires(Role.ADMINISTRATOR)
def overview(request: HttpRequest) -> HttpResponse:
    station = station_of(current_home())
    found = pairing.overview(station, offered_sticks(), request.GET.get("path", ""))
    return tab(request, "pairing", {"pairing": found, "set_aside": lineage.set_aside(station)})


@require_POST
@requires(Role.ADMINISTRATOR)
def change(request: HttpRequest, what: str) -> HttpResponse:
    if what not in _CHANGES:
        raise Http404
    with reporting_refusal(request):
        notify(request, _CHANGES[what](request, station_of(current_home(), signed_in(request).username)))
    return go_back(request, "/ferry/pairing/")


def _write(request: HttpRequest, station: Station) -> Message:
    stick = Path(posted_path(request, "stick"))
    pairing.write_identity(station, stick)
    return Message(
        f"The identity is on {stick}. Carry it to the outside computer, and open Pairing there.",
        f"身份文件已写入 {stick}。请把它带到外网端，打开那里的“配对”。",
    )


def _trust(request: HttpRequest, station: Station) -> Message:
    peer = pairing.trust(station, Path(posted_path(request, "file")), posted(request, "fingerprint"))
    return Message(f"The fingerprints agree. {peer.label} is trusted.", f"指纹一致。已信任 {peer.label}。")


def _distrust(request: HttpRequest, station: Station) -> Message:
    peer = station.peers.find(posted(request, "peer"))
    harm = Message(
        f"Sticks from {peer.label} will be refused until you pair again. What has arrived stays.",
        f"重新配对之前，来自 {peer.label} 的摆渡包都会被拒绝。已收到的内容保留。",
    )
    confirm(request, harm, Message("Stop trusting", "不再信任"))
    trusting.remove(station, peer.id)
    return Message(f"{peer.label} is no longer trusted.", f"已不再信任 {peer.label}。")


def _adopt(request: HttpRequest, station: Station) -> Message:
    peer, arrival = lineage.find_set_aside(station, posted(request, "bundle"))
    doubt = Message(
        f"Ask whether {peer.label} was really restored from a backup. If it was not, this comes from a copy of it.",
        f"请先确认 {peer.label} 确实恢复过备份。如果没有，该摆渡包就来自它的克隆机。",
    )
    confirm(request, doubt, Message("Adopt", "采纳"), about=arrival.bundle)
    lineage.adopt(station, arrival.bundle)
    return Message("Adopted. Now import that stick again.", "已采纳。请重新导入该 U 盘。")


def _dismiss(request: HttpRequest, station: Station) -> Message:
    lineage.dismiss(station, posted(request, "bundle"))
    return Message("It is set aside.", "已搁置。")


_CHANGES = {"write": _write, "trust": _trust, "distrust": _distrust, "adopt": _adopt, "dismiss": _dismiss}
