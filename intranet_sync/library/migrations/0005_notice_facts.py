import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("library", "0004_source_places"),
    ]

    operations = [
        migrations.CreateModel(
            name="Citation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                ("repeals", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Deadline",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateField(db_index=True)),
                ("time", models.TimeField(null=True)),
                ("text", models.TextField()),
                ("counted", models.BooleanField(default=False)),
                ("earlier_date", models.DateField(null=True)),
                ("earlier_time", models.TimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Issuer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="article",
            name="document_number",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="article",
            name="effective",
            field=models.DateField(null=True),
        ),
        migrations.AddField(
            model_name="article",
            name="index_number",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="article",
            name="issuer",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="article",
            name="lapses",
            field=models.DateField(null=True),
        ),
        migrations.AddField(
            model_name="article",
            name="number_key",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="article",
            name="written",
            field=models.DateField(null=True),
        ),
        migrations.AddField(
            model_name="copy",
            name="facts",
            field=models.JSONField(null=True),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(fields=["number_key"], name="article_by_number"),
        ),
        migrations.AddField(
            model_name="citation",
            name="article",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="library.article"
            ),
        ),
        migrations.AddField(
            model_name="deadline",
            name="article",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="deadlines", to="library.article"
            ),
        ),
        migrations.AddField(
            model_name="issuer",
            name="article",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="library.article"
            ),
        ),
        migrations.AddIndex(
            model_name="citation",
            index=models.Index(fields=["key"], name="citation_by_key"),
        ),
        migrations.AddIndex(
            model_name="issuer",
            index=models.Index(fields=["name", "article"], name="issuer_by_name"),
        ),
    ]
