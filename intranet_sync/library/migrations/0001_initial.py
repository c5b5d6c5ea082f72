import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Discarded",
            fields=[
                ("blob", models.TextField(primary_key=True, serialize=False)),
            ],
        ),
        migrations.CreateModel(
            name="Mark",
            fields=[
                ("name", models.TextField(primary_key=True, serialize=False)),
                ("value", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Ruling",
            fields=[
                ("item", models.TextField(primary_key=True, serialize=False)),
                ("hidden", models.BooleanField(default=False)),
                ("circle", models.TextField(db_index=True, default="")),
                ("expired_fetch", models.DateTimeField(null=True)),
                ("expired_body", models.TextField(default="")),
            ],
        ),
        migrations.CreateModel(
            name="Scheme",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Article",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("item", models.TextField(unique=True)),
                ("url", models.TextField()),
                ("title", models.TextField()),
                ("summary", models.TextField()),
                ("origin", models.TextField()),
                ("published", models.DateTimeField(null=True)),
                ("date", models.DateTimeField()),
                ("arrived_at", models.DateTimeField()),
                ("kinds", models.TextField()),
                ("story", models.BigIntegerField()),
                ("hidden", models.BooleanField(default=False)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["date", "id", "hidden", "story", "kinds"], name="article_by_date"),
                    models.Index(fields=["arrived_at", "date", "id", "hidden", "story"], name="article_by_arrival"),
                    models.Index(fields=["story", "id", "hidden"], name="article_by_story"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Copy",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sender", models.TextField()),
                ("sender_name", models.TextField()),
                ("bundle", models.TextField()),
                ("key", models.TextField()),
                ("imported_at", models.DateTimeField()),
                ("final_url", models.TextField()),
                ("first_seen", models.DateTimeField()),
                ("published", models.DateTimeField(null=True)),
                ("author", models.TextField()),
                ("origin", models.TextField()),
                ("document_number", models.TextField()),
                ("fields", models.JSONField(default=list)),
                ("snippet_only", models.JSONField(null=True)),
                ("withdrawn_at", models.DateTimeField(null=True)),
                (
                    "article",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="copies",
                        to="library.article",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Fingerprint",
            fields=[
                ("number", models.BigIntegerField(primary_key=True, serialize=False)),
                ("stamp", models.BigIntegerField()),
                ("item", models.TextField()),
                ("story", models.TextField()),
                ("fingerprint", models.BinaryField()),
                ("reason", models.JSONField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["item"], name="fingerprint_by_item"),
                    models.Index(
                        condition=models.Q(("reason__isnull", False)), fields=["story"], name="fingerprint_of_reprint"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Quarantined",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("item", models.TextField()),
                ("blob", models.TextField()),
                (
                    "part",
                    models.TextField(choices=[("body", "Body"), ("picture", "Picture"), ("attachment", "Attachment")]),
                ),
                (
                    "state",
                    models.TextField(
                        choices=[("held", "Held"), ("released", "Released"), ("deleted", "Deleted")], default="held"
                    ),
                ),
                ("article_url", models.TextField()),
                ("name", models.TextField()),
                ("media_type", models.TextField()),
                ("size", models.BigIntegerField()),
                ("reason", models.JSONField()),
                ("sender", models.TextField()),
                ("bundle", models.TextField()),
                ("at", models.DateTimeField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("item", "blob"), name="one_quarantined")],
            },
        ),
        migrations.CreateModel(
            name="Retracted",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("item", models.TextField()),
                ("sender", models.TextField()),
                ("url", models.TextField()),
                ("reason", models.TextField()),
                ("bundle", models.TextField()),
                ("at", models.DateTimeField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("item", "sender"), name="one_retraction")],
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("withheld", models.JSONField(null=True)),
                ("original", models.TextField(default="")),
                ("age", models.IntegerField()),
                ("shown", models.BooleanField(default=False)),
                ("title", models.TextField()),
                ("fetched_at", models.DateTimeField()),
                ("size", models.BigIntegerField()),
                ("html", models.TextField()),
                (
                    "article",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="revisions", to="library.article"
                    ),
                ),
                (
                    "copy",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="revisions", to="library.copy"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Picture",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("withheld", models.JSONField(null=True)),
                ("original", models.TextField(default="")),
                ("number", models.IntegerField()),
                ("url", models.TextField()),
                ("blob", models.TextField()),
                ("media_type", models.TextField()),
                ("width", models.IntegerField(default=0)),
                ("height", models.IntegerField(default=0)),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pictures", to="library.revision"
                    ),
                ),
            ],
            options={
                "ordering": ("revision_id", "number"),
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("withheld", models.JSONField(null=True)),
                ("original", models.TextField(default="")),
                ("number", models.IntegerField()),
                ("url", models.TextField()),
                ("blob", models.TextField()),
                ("media_type", models.TextField()),
                ("name", models.TextField()),
                ("size", models.BigIntegerField(default=0)),
                ("note", models.JSONField(null=True)),
                ("text", models.TextField(default="")),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="attachments", to="library.revision"
                    ),
                ),
            ],
            options={
                "ordering": ("revision_id", "number"),
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sender", models.TextField()),
                ("identifier", models.TextField()),
                ("name", models.TextField()),
                ("kind", models.TextField(default="")),
                ("category", models.TextField(default="")),
                ("state", models.TextField(default="")),
                ("detail", models.JSONField(null=True)),
                ("last_success", models.DateTimeField(null=True)),
                ("last_lead", models.DateTimeField(null=True)),
                ("failures", models.BigIntegerField(default=0)),
                ("limited", models.BooleanField(default=False)),
                ("groups", models.ManyToManyField(related_name="sources", to="auth.group")),
            ],
        ),
        migrations.CreateModel(
            name="Finding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sender", models.TextField()),
                ("query", models.TextField()),
                ("request", models.TextField()),
                (
                    "article",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="findings",
                        to="library.article",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="findings",
                        to="library.source",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Star",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "article",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="stars", to="library.article"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="stars",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="copy",
            constraint=models.UniqueConstraint(fields=("article", "sender"), name="one_copy"),
        ),
        migrations.AddIndex(
            model_name="picture",
            index=models.Index(fields=["blob"], name="picture_by_blob"),
        ),
        migrations.AddIndex(
            model_name="attachment",
            index=models.Index(fields=["blob"], name="attachment_by_blob"),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.UniqueConstraint(fields=("sender", "identifier"), name="one_source"),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(fields=["article", "source"], name="finding_by_article"),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(fields=["source", "article"], name="finding_by_source"),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("request", ""), _negated=True), fields=["request"], name="finding_by_request"
            ),
        ),
        migrations.AddConstraint(
            model_name="star",
            constraint=models.UniqueConstraint(fields=("user", "article"), name="one_star"),
        ),
    ]
