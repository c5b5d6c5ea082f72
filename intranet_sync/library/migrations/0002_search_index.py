"""The search index, which each database keeps in its own way. See `intranet_sync.library.search.index`."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

TABLES = {
    "sqlite": (
        "CREATE TABLE library_entry (article INTEGER PRIMARY KEY, position INTEGER NOT NULL, tokens BLOB NOT NULL)",
        "CREATE VIRTUAL TABLE library_index USING fts5(tokens, content='', columnsize=0, tokenize='ascii')",
        # The default of 1 MB writes a segment every few dozen articles, and then spends its time merging them.
        "INSERT INTO library_index (library_index, rank) VALUES ('hashsize', 67108864)",
    ),
    "postgresql": (
        "CREATE TABLE library_entry (article bigint PRIMARY KEY, position bigint NOT NULL, oversized boolean NOT NULL, "
        'tokens text COLLATE "C" NOT NULL, terms tsvector NOT NULL) WITH (toast_tuple_target = 128)',
        "CREATE INDEX library_index ON library_entry USING gin (terms)",
    ),
}


def create(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in TABLES[editor.connection.vendor]:
        editor.execute(statement)
    apps.get_model("library", "Mark").objects.using(editor.connection.alias).create(name="index", value="1")


class Migration(migrations.Migration):
    dependencies = [("library", "0001_initial")]
    operations = [migrations.RunPython(create)]
