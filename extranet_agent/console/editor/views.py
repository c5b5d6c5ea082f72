"""The editor's page, its files and its questions, in the console or by itself."""

import json
import secrets
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path

from django.http import HttpRequest, HttpResponse, HttpResponseForbidden
from django.shortcuts import render

from extranet_agent.console.editor.files import ScriptFiles, stamp_of
from extranet_agent.console.editor.workbench import Json, Workbench, new_script, script_in
from extranet_agent.console.pages import signed_in_name
from extranet_agent.console.site import LoneEditor, current_site
from shared.errors import GapferryError
from shared.messages import Message

_ON_THE_BENCH = ("check", "view", "picture", "pick", "match", "draft", "run")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_STATIC = {file.name: file for file in files(__package__).joinpath("static").iterdir()}
_FRAMING = "form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "frame-src 'self'; img-src 'self' data:"
)
# The frame that holds a copy of the site's page runs nothing and loads nothing.
_COPY_POLICY = "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_OUT_OF_STEP = Message(
    "The editor could not use that. Check the last change, or undo it.",
    "编辑器无法处理该内容。请检查或撤销上一步修改。",
)


def in_console(request: HttpRequest, name: str) -> HttpResponse:
    return _serve(request, name, signed_in_name(request), None)


def alone(request: HttpRequest, token: str, name: str) -> HttpResponse:
    lone = current_site().lone_editor
    if not (lone and secrets.compare_digest(token.encode(), lone.token.encode())):
        return HttpResponseForbidden()
    return _serve(request, name, None, lone)


def _serve(request: HttpRequest, name: str, actor: str | None, lone: LoneEditor | None) -> HttpResponse:
    if request.method == "POST":
        response = HttpResponse(
            json.dumps(_answer(request, name, actor, lone), default=Message.to_json), "application/json"
        )
    elif not name:
        response = render(request, "console/editor.html", {"in_console": not lone})
    elif name in _STATIC:
        response = HttpResponse(_STATIC[name].read_bytes(), f"{_TYPES[Path(name).suffix]}; charset=utf-8")
    else:
        return HttpResponseForbidden()
    response["Content-Security-Policy"] = f"{_COPY_POLICY if name == 'copy.html' else _POLICY}; {_FRAMING}"
    return response


def _answer(request: HttpRequest, name: str, actor: str | None, lone: LoneEditor | None) -> Json:
    site = current_site()
    try:
        asked, known = json.loads(request.body), ScriptFiles(site.home, actor, lone.file if lone else None)
        if name == "files":
            listed = known.listing().items()
            return {
                "files": [[str(path), path.name, source and source.name] for path, source in listed if path.exists()]
            }
        # Pictures come slowly, at the site's pace, and must not hold up the operator.
        with site.benches.using(f"{actor} {request.headers['X-Tab']}", in_turn=name != "picture") as bench:
            if name in _ON_THE_BENCH:
                answer: Json = getattr(bench, name)(asked)
                return answer
            return _start(bench, known, asked, lone) if name == "start" else _save(bench, known, name, asked)
    except GapferryError as error:
        return {"error": error.message}
    except (ValueError, LookupError, TypeError, RecursionError):
        return {"error": _OUT_OF_STEP}


def _start(bench: Workbench, known: ScriptFiles, asked: Json, lone: LoneEditor | None) -> Json:
    is_first = lone and not asked["file"] and not asked["isNew"]
    file = (
        lone.file and lone.file.resolve()
        if lone and is_first
        else known.named(asked["file"] and str(Path(asked["file"]).resolve()))
    )
    script = (file and known.read(file)) or new_script(lone.url if lone and is_first else "")
    return {**bench.vocabulary(), "script": asdict(script), **_about(known, file)}


def _save(bench: Workbench, known: ScriptFiles, how: str, asked: Json) -> Json:
    script = script_in(asked)
    bench.require_sound(script)
    if how == "saveAs":
        saved = known.save_as(script, asked["name"])
    elif how == "saveSource":
        bench.require_articles(script)
        saved = known.save_as_source(script, known.named(asked["file"]), asked["stamp"], asked["name"])
    elif how == "save":
        saved = known.save(script, known.named(asked["file"]), asked["stamp"])
    else:
        raise LookupError(how)
    return {"said": saved.said, "stamp": stamp_of(saved.file), **_about(known, saved.file)}


def _about(known: ScriptFiles, file: Path | None) -> Json:
    source = known.listing().get(file) if file else None
    return {"file": str(file or ""), "fileName": file.name if file else "", "source": source.name if source else ""}
