"""Django's settings that are the same for every home.

`intranet_sync.database` supplies the database, and `intranet_sync.web.application` what depends on `[web]`.
"""

import warnings
from typing import Final
from zoneinfo import ZoneInfo

import tzlocal


def _system_zone() -> str:
    """Django makes this the zone of the whole process, so it must be the one that the operator's clock shows."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ZoneInfo(tzlocal.get_localzone_name() or "UTC").key
    except (LookupError, ValueError, OSError):
        return "UTC"


SIDE: Final = "portal"
INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "intranet_sync.audit",
    "intranet_sync.library",
    "intranet_sync.ledger",
    "intranet_sync.outbound",
    "intranet_sync.people",
    "intranet_sync.web",
    "shared.web.apps.SharedWeb",
]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_TZ = True
TIME_ZONE = _system_zone()
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "中文")]

ROOT_URLCONF = "intranet_sync.web.urls"
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "intranet_sync.web.middleware.PolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "intranet_sync.web.gates.GatesMiddleware",
    # A view that says nothing about access needs an account.
    "intranet_sync.web.middleware.SignInMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "intranet_sync.web.takings.TakingsMiddleware",
    "intranet_sync.web.middleware.RefusalMiddleware",
    "shared.web.questions.QuestionMiddleware",
]
_TAGS = ("events", "files", "news", "notices", "layout", "stories", "outbound")
QUESTION_FRAME = "portal/base.html"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "shared.web.wording",
                "shared.web.layout",
                "shared.web.staleness",
                *(f"intranet_sync.web.templatetags.{name}" for name in _TAGS),
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
                "intranet_sync.web.context.page_context",
            ],
        },
    }
]

LOGIN_URL = "sign-in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
# Cookies ignore ports, and an intranet host often runs other Django sites.
SESSION_COOKIE_NAME = "gapferry_session"
CSRF_COOKIE_NAME = "gapferry_csrf"
LANGUAGE_COOKIE_NAME = "gapferry_language"
CSRF_COOKIE_HTTPONLY = True
CSRF_FAILURE_VIEW = "intranet_sync.web.views.errors.stale_form"
# Showing a notice must not write to a database that an import holds.
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
