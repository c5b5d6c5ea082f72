"""Django's settings that are the same for every home. `intranet_sync.database` supplies the database."""

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "intranet_sync.audit",
    "intranet_sync.library",
    "intranet_sync.importing",
    "intranet_sync.outbound",
    "intranet_sync.portal",
]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_TZ = True
TIME_ZONE = "UTC"
