from django.apps import AppConfig


class LedgerConfig(AppConfig):
    name = "intranet_sync.ledger"
    # The label names the tables and migrations in every stored database.
    label = "importing"
