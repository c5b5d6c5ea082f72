"""Pages for what went wrong."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import format_html

from shared.messages import Message


def _explain(request: HttpRequest, status: int, heading: Message, advice: Message) -> HttpResponse:
    return render(request, "console/error.html", {"heading": heading, "advice": advice}, status=status)


def refused(request: HttpRequest, reason: Message) -> HttpResponse:
    return _explain(request, 400, Message("That could not be done", "无法完成此操作"), reason)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refused(
        request,
        Message("The request is too large or malformed. Go back and try again.", "请求过大或格式有误。请返回后重试。"),
    )


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = Message(
        "Nothing was changed. Go back, reload the page and try again.", "未作任何更改。请返回并刷新页面后重试。"
    )
    return _explain(request, 403, Message("That form has expired", "表单已过期"), advice)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = Message(
        "The address may be mistyped, or what was here has been removed.", "可能是地址有误，或该内容已被删除。"
    )
    return _explain(request, 404, Message("There is nothing here", "没有找到此页面"), advice)


def server_error(request: HttpRequest) -> HttpResponse:
    """Uses neither the database nor a template, since either may be what failed."""
    advice = Message(
        "The console met a fault. Use “Check now” under “Backup and check”, and tell the administrator.",
        "控制台出现故障。请在“备份与检查”中点击“立即检查”，并告知管理员。",
    )
    page = '<!doctype html><title>500</title><p lang="en"><a href="/care/">{}</a><p lang="zh-Hans">{}'
    return HttpResponse(format_html(page, advice.en, advice.zh), status=500)
