"""Every address of the portal."""

from importlib.util import find_spec

from django.urls import URLPattern, URLResolver, include, path, re_path

from intranet_sync.portal.views import articles, errors, front, lists, marks, preferences, sessions

_ARTICLE = "^articles/(?P<item>[0-9a-f]{32})/"

urlpatterns: list[URLPattern | URLResolver] = [
    path("", front.front, name="front"),
    path("caught-up/", front.caught_up, name="caught-up"),
    path("browse/", lists.stories, name="browse"),
    path("search/", lists.stories, name="search"),
    re_path(_ARTICLE + "$", articles.article, name="article"),
    re_path(_ARTICLE + "revisions/$", articles.revisions, name="revisions"),
    re_path(_ARTICLE + "(?P<mark>read|star|pick)/$", marks.switch),
    re_path(_ARTICLE + "tags/$", marks.tags),
    path("pictures/<int:number>/", articles.picture, name="picture"),
    path("attachments/<int:number>/", articles.attachment, name="attachment"),
    path("link/", articles.link, name="link"),
    path("read/", marks.read_all, name="read-all"),
    path("saved/", marks.saved, name="saved"),
    path("saved/add/", marks.save_search, name="save-search"),
    path("saved/forget/", marks.forget, name="forget"),
    path("preferences/", preferences.choose),
    path("help/", preferences.help_page),
    path("sign-in/", sessions.sign_in, name="sign-in"),
    path("sign-out/", sessions.sign_out, name="sign-out"),
    path("setup/<str:code>/", sessions.setup, name="setup"),
]
if find_spec("intranet_sync.outbound.urls"):
    urlpatterns.append(path("", include("intranet_sync.outbound.urls")))

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
