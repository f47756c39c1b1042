"""Runs the Django part of docs/orms.md, in a project of one app."""

import importlib
import io
import os
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import django.conf
from django.core.management import call_command
from django.db import IntegrityError, NotSupportedError, connection, migrations
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Upper
from django.test.utils import CaptureQueriesContext

import page

MODELS = """
from django.contrib.postgres.fields import ArrayField
from django.db import models
from shop.indexes import BloomtypeIndex, WholeKeyIndex

class Customer(models.Model):
    region = models.IntegerField()

class Order(models.Model):
    token = models.UUIDField()
    tenant = models.IntegerField()
    number = models.CharField(max_length=20)
    email = models.EmailField()
    tags = ArrayField(models.CharField(max_length=20), null=True)
    details = models.JSONField(null=True)
    customer = models.ForeignKey(Customer, models.CASCADE, null=True, db_index=False,
                                 db_constraint=False)

    class Meta:
        indexes = [BloomtypeIndex(name="by_token", fields=["token"]),
                   WholeKeyIndex(name="by_number", fields=["tenant", "number"])]
"""

FILL = f"""
INSERT INTO shop_order ({page.COLUMNS}, tags, details, customer_id)
SELECT *, ARRAY['t' || i], jsonb_build_object('cart', i), mod(i, 1000) FROM ({page.SELECT_ROWS}) r;
INSERT INTO shop_customer SELECT i, mod(i, 100) FROM generate_series(0, 999) i;
ANALYZE shop_order, shop_customer"""


def manage(*arguments):
    output = io.StringIO()
    importlib.invalidate_caches()
    call_command(*arguments, stdout=output)
    return output.getvalue()


def rows(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.description and cursor.fetchall()


def added_indexes(name):
    operations = MigrationLoader(None).get_migration_by_prefix("shop", name).operations
    return [operation.index for operation in operations if hasattr(operation, "index")]


class DjangoTest(unittest.TestCase):
    order: Any
    generated: list

    @classmethod
    def setUpClass(cls):
        project = tempfile.TemporaryDirectory()
        cls.addClassCleanup(project.cleanup)
        app = Path(project.name, "shop")
        app.mkdir()
        (app / "__init__.py").touch()
        (app / "indexes.py").write_text(page.code("class BloomtypeIndex"))
        (app / "models.py").write_text(MODELS)
        sys.path.insert(0, project.name)
        django.conf.settings.configure(
            INSTALLED_APPS=["django.contrib.postgres", "shop"],
            DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
            DATABASES={"default": {"ENGINE": "django.db.backends.postgresql",
                                   "NAME": os.environ["PGDATABASE"]}})
        django.setup()
        cls.order = importlib.import_module("shop.models").Order

        # The table is in use before the model gets its indexes.
        declared, cls.order._meta.indexes = cls.order._meta.indexes, []
        manage("makemigrations", "shop")
        manage("migrate")
        rows(FILL)
        cls.order._meta.indexes = declared
        manage("makemigrations", "shop", "--name", "generated")
        cls.generated = added_indexes("0002")
        (app / "migrations/0002_generated.py").unlink()
        (app / "migrations/0002_edited.py").write_text(page.code("class Migration"))

    def setUp(self):
        with CaptureQueriesContext(connection) as self.migration:
            manage("migrate")

    def assert_finds(self, index, ids, **conditions):
        query = self.order.objects.filter(**conditions)
        self.assertRegex(query.explain(), f"Index Scan (on|using) {index} ")
        self.assertCountEqual([order.id for order in query], ids)

    def test_the_page_has_the_indexes_that_makemigrations_writes(self):
        self.assertCountEqual(added_indexes("0002"), self.generated)

    def test_backwards_and_forwards(self):
        manage("migrate", "shop", "0001")
        self.assertEqual(rows(page.LIST_INDEXES) + rows(page.LIST_EXTENSION), [])
        self.assertEqual(self.order.objects.count(), page.ROWS)

        self.setUp()
        self.assertEqual(rows(page.LIST_INDEXES), page.INDEXES)
        self.assertEqual(str(self.migration.captured_queries).count("CREATE INDEX CONCURRENTLY"), 2)

    def test_nothing_is_left_to_migrate(self):
        self.assertIn("No changes detected", manage("makemigrations", "--dry-run"))

    def test_queries_use_the_indexes(self):
        self.assert_finds("by_token", [7], token=page.token_of(7))
        self.assert_finds("by_token", [8, 9], token__in=[page.token_of(i) for i in (0, 8, 9)])
        self.assert_finds("by_number", [1207], tenant=7, number="n12")

    def test_other_fields_and_lookups(self):
        bloomtype_index = importlib.import_module("shop.indexes").BloomtypeIndex
        cases: list[tuple] = [
            (bloomtype_index(name="other", fields=["tenant", "email"]),
             [7], {"email": "7@example.com"}),
            (bloomtype_index(Upper("email"), name="other"),
             [7], {"email__iexact": "7@Example.com"}),
            (bloomtype_index(name="other", fields=["tags"]),
             [7, 8], {"tags__overlap": ["t7", "t8"]}),
            (bloomtype_index(name="other", fields=["details"]),
             [7], {"details__contains": {"cart": 7}}),
        ]
        for index, ids, conditions in cases:
            with self.subTest(conditions), connection.schema_editor() as editor:
                editor.add_index(self.order, index)
                self.assert_finds("other", ids, **conditions)
                self.assertIn("class ShopOrder", manage("inspectdb", "shop_order"))
                editor.remove_index(self.order, index)

    def test_introspection(self):
        self.assertIn("token = models.UUIDField()", manage("inspectdb"))
        with connection.cursor() as cursor:
            found = connection.introspection.get_constraints(cursor, "shop_order")["by_number"]
        self.assertEqual((found["type"], found["columns"], found["options"]),
                         ("bloomtype", ["tenant", "number"], ["each_column=off"]))

    def test_unique(self):
        operation = eval(page.code("RunSQL"), {"migrations": migrations})

        def run(direction):
            with connection.schema_editor() as editor:
                direction("shop", editor, None, None)

        if connection.pg_version < 180000:
            self.assertRaisesRegex(NotSupportedError, page.NO_UNIQUE,
                                   run, operation.database_forwards)
            return
        run(operation.database_forwards)
        self.assert_finds("one_email", [7], email="7@example.com")
        with self.assertRaisesRegex(IntegrityError, "one_email"):
            self.order(id=0, token=page.token_of(0), tenant=0, email="7@example.com").save()
        self.assertIn("No changes detected", manage("makemigrations", "--dry-run"))
        self.assertRegex(manage("inspectdb", "shop_order"), "email = .*unique=True")
        run(operation.database_backwards)
        self.assertEqual(rows(page.LIST_INDEXES), page.INDEXES)

    def test_runtime_filters(self):
        query = self.order.objects.filter(customer__region=7)
        self.assertNotRegex(query.explain(analyze=True), page.FILTERED)

        connection.close()
        connection.settings_dict["OPTIONS"] = eval(page.code('"options"'))
        self.assertRegex(query.explain(analyze=True), page.FILTERED)
        self.assertCountEqual([order.id for order in query], range(7, page.ROWS, 100))
        connection.close()
        connection.settings_dict["OPTIONS"] = {}


if __name__ == "__main__":
    unittest.main()
