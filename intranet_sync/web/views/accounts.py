"""A person's own account, and the administrator's pages for everyone's."""

from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import Group, User
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from intranet_sync.people.accounts import management, tokens
from intranet_sync.people.accounts.roles import Role, granted_roles, has_role, listed_roles
from intranet_sync.people.models import Token
from intranet_sync.web.access import authenticated, requires, signed_in
from intranet_sync.web.forms import new_password, posted, posted_id
from shared.messages import Message, verbatim
from shared.web.questions import Fact, confirm
from shared.web.responses import notify, reporting_refusal
from shared.web.staleness import require_unchanged

_GRANTABLE = [role for role in Role if role != Role.READER]


def own_account(request: HttpRequest) -> HttpResponse:
    user, secret = signed_in(request), ""
    if request.method == "POST":
        with reporting_refusal(request):
            if "revoke" in request.POST:
                token = get_object_or_404(Token, user=user, id=posted_id(request, "revoke"))
                question = Message(
                    f"Revoke the token “{token.name}”? Whatever uses it stops working.",
                    f"确定撤销令牌“{token.name}”？使用它的程序将无法继续读取。",
                )
                confirm(request, question, Message("Revoke", "撤销"))
                tokens.revoke_token(token)
                notify(request, Message("The token no longer works.", "该令牌已失效。"))
                return redirect("account")
            secret = tokens.create_token(user, posted(request, "purpose", 100))
    context = {
        "held_roles": listed_roles(user),
        "from_directory": management.is_from_directory(user),
        "tokens": Token.objects.filter(user=user).order_by("id"),
        "secret": secret,
        "feed": request.build_absolute_uri("/feed.atom"),
    }
    response = render(request, "portal/account.html", context)
    response["Cache-Control"] = "no-store"
    return response


@require_POST
def own_password(request: HttpRequest) -> HttpResponse:
    with reporting_refusal(request):
        user = authenticated(request, signed_in(request).username, "current")
        management.set_password(user, new_password(request), actor=user.username)
        request.user = user
        update_session_auth_hash(request, user)
        notify(request, Message("Your password was changed.", "密码已修改。"))
    return redirect("account")


@requires(Role.ADMINISTRATOR)
def accounts(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        with reporting_refusal(request):
            user = management.create_account(
                posted(request, "name"),
                new_password(request),
                roles=_ticked_roles(request),
                groups=_ticked_groups(request),
                full_name=posted(request, "full_name"),
                actor=signed_in(request).username,
            )
            notify(request, Message(f"{user.username} can now sign in.", f"{user.username} 现在可以登录了。"))
            return redirect("accounts")
    users = management.all_accounts().order_by("-is_active", "username")
    context = {
        "people": [(person, listed_roles(person)) for person in users],
        "groups": Group.objects.annotate(members=Count("user")).order_by("name"),
        "grantable": _GRANTABLE,
        "ticked_roles": _ticked_roles(request),
        "ticked_groups": _ticked_groups(request),
    }
    return render(request, "portal/manage/accounts.html", context)


@requires(Role.ADMINISTRATOR)
def one_account(request: HttpRequest, number: int) -> HttpResponse:
    person, actor = get_object_or_404(User, id=number), signed_in(request)
    if request.method == "POST":
        with reporting_refusal(request):
            if "password" in request.POST:
                management.set_password(person, new_password(request), actor=actor.username)
            else:
                require_unchanged(request, _settled(person), _settled(person))
                management.change_account(
                    person,
                    roles=_ticked_roles(request),
                    groups=_ticked_groups(request),
                    full_name=posted(request, "full_name"),
                    active="active" in request.POST,
                    actor=actor.username,
                )
            notify(request, Message(f"{person.username} was saved.", f"已保存 {person.username}。"))
            return redirect("accounts" if person != actor or has_role(person, Role.ADMINISTRATOR) else "front")
        return redirect(request.path)
    context = {
        "person": person,
        "settled": _settled(person),
        "from_directory": management.is_from_directory(person),
        "groups": Group.objects.order_by("name"),
        "grantable": _GRANTABLE,
        "ticked_roles": granted_roles(person),
        "ticked_groups": [group.name for group in person.groups.all()],
    }
    return render(request, "portal/manage/one_account.html", context)


@require_POST
@requires(Role.ADMINISTRATOR)
def groups(request: HttpRequest) -> HttpResponse:
    actor = signed_in(request).username
    with reporting_refusal(request):
        if "delete" in request.POST:
            group = get_object_or_404(Group, id=posted_id(request, "delete"))
            question = Message(
                f"Delete the group “{group.name}”? Its sources stay closed.",
                f"确定删除用户组“{group.name}”？其信息源仍将保持受限。",
            )
            confirm(request, question, Message("Delete", "删除"))
            management.delete_group(group, actor=actor)
        else:
            management.create_group(posted(request, "group", 100), actor=actor)
    return redirect("accounts")


def _settled(person: User) -> list[Fact]:
    """All that the account's form can change."""
    roles = [role.label for role in listed_roles(person)]
    return [
        (Message("Full name", "姓名"), verbatim(person.first_name)),
        (Message("Roles", "角色"), Message(", ".join(role.en for role in roles), "、".join(role.zh for role in roles))),
        (Message("Groups", "用户组"), verbatim(", ".join(sorted(group.name for group in person.groups.all())))),
        (Message("May sign in", "允许登录"), Message("Yes", "是") if person.is_active else Message("No", "否")),
    ]


def _ticked_roles(request: HttpRequest) -> list[Role]:
    return [role for role in Role if role in request.POST.getlist("roles")]


def _ticked_groups(request: HttpRequest) -> list[str]:
    return request.POST.getlist("groups")
