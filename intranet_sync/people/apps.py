from django.apps import AppConfig


class PeopleConfig(AppConfig):
    name = "intranet_sync.people"
    # The label names the tables and migrations in every stored database.
    label = "portal"
