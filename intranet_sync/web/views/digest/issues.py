"""Published issues, and a reader's daily mail."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import get_language
from django.views.decorators.http import require_POST

from intranet_sync.library.models import stored_message
from intranet_sync.library.visibility import Viewer
from intranet_sync.operations.daily_mail import set_daily_mail
from intranet_sync.people import mail
from intranet_sync.people.accounts.roles import Role
from intranet_sync.people.digests.editing import archive
from intranet_sync.people.digests.mailing import document_of, mail_issue
from intranet_sync.people.digests.office import office
from intranet_sync.people.digests.page import Page, page_of
from intranet_sync.people.digests.word import MEDIA_TYPE, with_appendix
from intranet_sync.people.models import DailyMail, Issue
from intranet_sync.settings.mail import Mail
from intranet_sync.web.access import reading, requires, signed_in
from intranet_sync.web.application import current_home
from intranet_sync.web.forms import page_number, posted
from shared.messages import Message, verbatim
from shared.web.questions import confirm
from shared.web.responses import download, notify, reporting_refusal, warn
from shared.web.staleness import require_unchanged

_ISSUES_A_PAGE = 15


@reading
def issues(request: HttpRequest) -> HttpResponse:
    viewer, words = Viewer.of(request.user), request.GET.get("words", "").replace("\0", "")[:200]
    page = Paginator(archive(viewer, words), _ISSUES_A_PAGE).get_page(page_number(request))
    listed = [(issue, page_of(issue, viewer)) for issue in page]
    return render(request, "digest/issues.html", {"page": page, "issues": listed, "words": words})


@reading
def issue(request: HttpRequest, number: int) -> HttpResponse:
    found = get_object_or_404(Issue, id=number, is_draft=False)
    context = {"issue": found, "sheet": page_of(found, Viewer.of(request.user)), "mail": mail.is_on(current_home())}
    return render(request, "digest/issue.html", context)


@reading
def issue_file(request: HttpRequest, number: int) -> HttpResponse:
    found = get_object_or_404(Issue, id=number, is_draft=False)
    return as_word(found, page_of(found, Viewer.of(request.user)), appendix="appendix" in request.GET)


def as_word(found: Issue, page: Page, *, appendix: bool) -> HttpResponse:
    document = document_of(found, page)
    return download(with_appendix(document, page) if appendix else document, f"{page.name}.docx", MEDIA_TYPE)


@require_POST
@requires(Role.OPERATOR)
def send(request: HttpRequest, number: int) -> HttpResponse:
    found = get_object_or_404(Issue, id=number, is_draft=False)
    if recipients := office().recipients:
        question = Message("Mail this issue? It cannot be called back.", "确定用邮件发出本期？发出后无法撤回。")
        if found.mailed_at:
            question = Message("This issue has been mailed already. Mail it again?", "本期已经发过邮件。确定再发一次？")
        facts = [(Message("To", "收件人"), verbatim(recipients))]
        confirm(request, question, Message("Send", "发送"), about=found.mailed_at, facts=facts)
    with reporting_refusal(request):
        if refused := ", ".join(mail_issue(current_home(), found, actor=signed_in(request).username)):
            warn(
                request,
                Message(
                    f"It was sent, but not to {refused}, which the server refused. Check the list of recipients.",
                    f"邮件已发出，但服务器拒收了 {refused}。请检查收件人名单。",
                ),
            )
        else:
            notify(request, Message("The issue was sent.", "本期已发出。"))
    return redirect("issue", number=number)


def daily_mail(request: HttpRequest) -> HttpResponse:
    user, home = signed_in(request), current_home()
    wish = DailyMail.objects.filter(user=user).first()
    saved = wish.address if wish else ""
    if request.method == "POST":
        shown = verbatim(saved) if saved else Message("None: the mail is stopped.", "无，已停发。")
        require_unchanged(request, saved, [(Message("Your address", "您的邮件地址"), shown)])
        with reporting_refusal(request):
            set_daily_mail(home, user, posted(request, "address", 400), get_language() or "en")
            notify(request, Message("Saved.", "已保存。"))
        return redirect(request.path)
    context = {
        "wish": wish,
        "saved": saved,
        "trouble": wish and stored_message(wish.trouble),
        "mail": mail.is_on(home),
        "at": home.settings(Mail).daily_at,
    }
    return render(request, "digest/daily_mail.html", context)
