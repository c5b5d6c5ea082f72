"""Rules of the inside that import-linter cannot hold."""

import ast
from dataclasses import fields
from pathlib import Path

from django.core.management import call_command

import intranet_sync
from bundle_format.payloads.article import Article
from intranet_sync.library.models import Copy
from shared.notices.values import Facts

ROOT = Path(intranet_sync.__file__).parent
FOR_PAGES = tuple(f"django.{name}." for name in ("http", "urls", "template", "shortcuts", "views", "forms"))


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (f"{package}{alias.name}." for alias in node.names)


def test_only_the_web_knows_requests_addresses_and_templates():
    """To import-linter, all of Django is one module."""
    users = {path for path in ROOT.rglob("*.py") if any(name.startswith(FOR_PAGES) for name in imported(path))}
    assert {path.relative_to(ROOT).parts[0] for path in users} == {"web"}


def test_the_migrations_give_the_tables_that_the_models_describe(portal_home, capsys):
    call_command("makemigrations", check=True, dry_run=True)
    assert "No changes detected" in capsys.readouterr().out


def test_every_fact_of_an_article_has_a_column():
    with_tables_of_their_own = {"url", "current", "earlier", "findings"}
    columns = {field.name for field in (*Copy._meta.fields, *fields(Facts))}  # `Copy.facts` holds a `Facts`.
    assert set(Article.model_fields) - columns == with_tables_of_their_own
