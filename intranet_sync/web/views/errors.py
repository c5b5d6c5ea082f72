"""Pages for what went wrong. The API gets the same sentences as JSON."""

from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.shortcuts import render
from django.utils.html import format_html

from shared.messages import Message
from shared.web.questions import Question, ask
from shared.web.responses import said
from shared.web.sent_form import SentForm, is_form, is_from_our_page


def _sent_form(request: HttpRequest) -> SentForm | None:
    try:
        return SentForm.of(request) if is_form(request) and is_from_our_page(request) else None
    except (SuspiciousOperation, MultiPartParserError):
        return None  # It is the very thing that is refused.


def _explain(
    request: HttpRequest, status: int, heading: Message, advice: Message, again: Message | None = None
) -> HttpResponse:
    """A form that met the fault is shown, to be copied from. With `again` as the advice, it can be sent again."""
    if request.path.startswith("/api/"):
        return JsonResponse({"error": said(advice)}, status=status)
    if (form := _sent_form(request)) and again:
        return ask(request, Question(heading, again, Message("Send it again", "重新提交")), form, status)
    return render(request, "portal/error.html", {"heading": heading, "advice": advice, "form": form}, status=status)


def refused(request: HttpRequest, reason: Message) -> HttpResponse:
    return _explain(request, 400, Message("That could not be done", "无法完成此操作"), reason)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refused(
        request,
        Message(
            "The request is too large or malformed, or uses a name for the portal other than its public_url setting.",
            "请求过大或格式有误，或者所用的门户地址与 public_url 设置不符。",
        ),
    )


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _explain(
        request,
        403,
        Message("This page is not open to you", "您无权打开此页面"),
        Message(
            "It needs a role that your account lacks. Ask an administrator.", "您的账号没有所需的角色。请联系管理员。"
        ),
    )


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return _explain(
        request,
        403,
        Message("That form has expired", "表单已过期"),
        Message(
            "Go back, reload the page and try again. The portal needs cookies for this.",
            "请返回并刷新页面后重试。此操作需要浏览器允许 Cookie。",
        ),
        Message(
            "It was opened before your latest sign-in, and nothing was changed. What you typed is kept in this page.",
            "该表单是在您最近一次登录之前打开的，本次未作任何更改。已填写的内容保留在本页中。",
        ),
    )


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _explain(
        request,
        404,
        Message("There is nothing here", "没有找到此页面"),
        Message(
            "The address may be mistyped, or the article has expired, was taken back or is limited to a group.",
            "可能是地址有误，或者文章已过期、已撤回或仅限特定用户组阅读。",
        ),
    )


def busy(request: HttpRequest) -> HttpResponse:
    response = _explain(
        request,
        503,
        Message("The ferry is unloading", "正在导入摆渡包"),
        Message(
            "You can go on reading, but changes must wait for the import. Reload this page in a minute to try again.",
            "您可以继续阅读，但更改须等导入结束。请一分钟后刷新本页重试。",
        ),
        Message(
            "Changes must wait for the import. What you typed is kept in this page: send it again in a minute.",
            "更改须等导入结束。已填写的内容保留在本页中，请一分钟后重新提交。",
        ),
    )
    response["Retry-After"] = "60"
    return response


def restored(request: HttpRequest) -> HttpResponse:
    return _explain(
        request,
        503,
        Message("The portal has just been restored", "门户刚从备份恢复"),
        Message(
            "It opens again once an administrator has confirmed its accounts, limits and keys.",
            "管理员确认账号、信息源权限和密钥之后，门户才会重新开放。",
        ),
    )


def unvouched(request: HttpRequest, reason: Message) -> HttpResponse:
    return _explain(request, 503, Message("Your account cannot be checked", "暂时无法核验您的账号"), reason)


def server_error(request: HttpRequest) -> HttpResponse:
    """Uses neither the database nor a template, since either may be what failed."""
    advice = Message(
        "The portal met a fault. Ask its operator to read its log and run `gapferry portal doctor`.",
        "门户出现故障。请联系操作员查看日志，并运行 `gapferry portal doctor`。",
    )
    page = format_html('<!doctype html><title>500</title><p lang="en">{}<p lang="zh-Hans">{}', advice.en, advice.zh)
    return HttpResponse(page, status=500)
