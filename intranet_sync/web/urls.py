"""Every address of the portal."""

from django.urls import URLPattern, URLResolver, include, path, re_path

from intranet_sync.web.views import (
    accounts,
    api,
    articles,
    briefing,
    errors,
    expiry,
    ferry,
    front,
    lists,
    marks,
    monitoring,
    preferences,
    restored,
    sessions,
    source_access,
    tables,
    upkeep,
)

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
    path("account/", accounts.own_account, name="account"),
    path("account/password/", accounts.own_password),
    path("briefing/", briefing.briefing),
    path("stories.csv", tables.stories_csv),
    path("records/", tables.records),
    path("records.csv", tables.records_csv),
    re_path(_ARTICLE + r"fields\.csv$", tables.fields_csv),
    path("feed.atom", api.feed),
    path("api/v1/stories/", api.stories),
    path("api/v1/sources/", api.sources),
    path("api/v1/articles/<slug:item>/", api.article),
    path("health", monitoring.health),
    path("metrics", monitoring.metrics),
    path("ferry/", ferry.ferry, name="ferry"),
    path("ferry/begin/", ferry.begin),
    path("ferry/progress/", ferry.progress),
    path("ferry/history/", ferry.history),
    path("ferry/sources/", ferry.health),
    path("ferry/quarantine/", ferry.held, name="quarantine"),
    path("ferry/quarantine/<int:number>/", ferry.decide),
    re_path(_ARTICLE + "curate/$", upkeep.curate),
    path("manage/hidden/", upkeep.hidden),
    path("manage/sources/", source_access.sources, name="limits"),
    path("manage/aliases/", upkeep.aliases, name="aliases"),
    path("manage/expiry/", expiry.expiry, name="expiry"),
    path("manage/accounts/", accounts.accounts, name="accounts"),
    path("manage/accounts/<int:number>/", accounts.one_account),
    path("manage/restored/", restored.confirm, name="restored"),
    path("manage/groups/", accounts.groups),
    path("", include("intranet_sync.web.views.outbound.urls")),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
