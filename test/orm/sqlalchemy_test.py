"""Runs the SQLAlchemy and Alembic part of docs/orms.md."""

import io
import tempfile
import unittest
import warnings
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy.dialects.postgresql import UUID
from sqlalchemy.orm import Session, declarative_base

import page

URL = "postgresql+psycopg2://"

ENV = """
from alembic import context

given = context.config.attributes
with given["engine"].connect() as connection:
    context.configure(connection=connection, target_metadata=given["metadata"])
    with context.begin_transaction():
        context.run_migrations()
"""

Base = declarative_base()


class Order(Base):  # type: ignore
    __tablename__ = "orders"
    __table_args__ = eval("(" + page.code('Index("by_token"') + ")", {"Index": sa.Index})

    id = sa.Column(sa.BigInteger, primary_key=True, autoincrement=False)
    token = sa.Column(UUID(as_uuid=True))
    tenant = sa.Column(sa.Integer)
    number = sa.Column(sa.String(20))
    email = sa.Column(sa.String(254))


class Tenant(Base):  # type: ignore
    __tablename__ = "tenants"

    id = sa.Column(sa.Integer, primary_key=True, autoincrement=False)
    region = sa.Column(sa.Integer)


FILL = f"""
INSERT INTO orders ({page.COLUMNS}) {page.SELECT_ROWS};
INSERT INTO tenants SELECT i, mod(i, 50) FROM generate_series(0, 99) i;
ANALYZE orders, tenants"""

engine = sa.create_engine(URL)
config = Config(stdout=io.StringIO(), attributes={"engine": engine, "metadata": Base.metadata})


def rows(sql):
    with engine.begin() as connection:
        result = connection.exec_driver_sql(sql)
        return result.returns_rows and [tuple(row) for row in result]


def changes():
    with engine.connect() as connection:
        return compare_metadata(MigrationContext.configure(connection), Base.metadata)


def autogenerate(name):
    return Path(command.revision(config, rev_id=name, autogenerate=True).path)  # type: ignore


def ids_and_plan(on, query):
    """Runs an ORM query, and explains the very statement that it sent."""
    sent = []
    with on.connect() as connection, Session(connection) as session:
        sa.event.listen(connection, "before_cursor_execute", lambda *call: sent.append(call[2:4]))
        ids = [order.id for order in session.scalars(query)]
        sql, parameters = sent[-1]
        plan = connection.exec_driver_sql("EXPLAIN ANALYZE " + sql, parameters)
        return ids, "\n".join(plan.scalars())


class SQLAlchemyTest(unittest.TestCase):
    generated: str

    @classmethod
    def setUpClass(cls):
        # SQLAlchemy only warns of what it cannot reflect.
        warnings.simplefilter("error", sa.exc.SAWarning)
        project = tempfile.TemporaryDirectory()
        cls.addClassCleanup(project.cleanup)
        cls.addClassCleanup(engine.dispose)
        folder = Path(project.name, "migrations")
        config.config_file_name = str(Path(project.name, "alembic.ini"))
        command.init(config, str(folder))
        config.set_main_option("script_location", str(folder))
        (folder / "env.py").write_text(ENV)

        # The table is in use before the model gets its indexes.
        Order.__table__.indexes.clear()
        autogenerate("initial")
        command.upgrade(config, "head")
        rows(FILL)
        Order.__table__.indexes.update(Order.__table_args__)
        revision = autogenerate("indexes")
        cls.generated = revision.read_text()
        revision.write_text(cls.generated.partition("def upgrade")[0] + page.code("def upgrade"))

    def setUp(self):
        command.upgrade(config, "head")

    def assert_finds(self, index, ids, *conditions):
        found, plan = ids_and_plan(engine, sa.select(Order).where(*conditions))
        self.assertRegex(plan, f"Index Scan (on|using) {index} ")
        self.assertCountEqual(found, ids)

    def test_autogenerate_writes_the_method_and_the_option(self):
        self.assertRegex(self.generated, "create_index.*by_token.*postgresql_using='bloomtype'")
        self.assertRegex(self.generated, "create_index.*by_number.*'each_column': 'off'")

    def test_backwards_and_forwards(self):
        command.downgrade(config, "initial")
        self.assertEqual(rows(page.LIST_INDEXES) + rows(page.LIST_EXTENSION), [])
        self.assertEqual(rows("SELECT count(*) FROM orders"), [(page.ROWS,)])
        self.assertEqual([change[0] for change in changes()], ["add_index"] * 2)

        sent = []
        sa.event.listen(engine, "before_cursor_execute", lambda *call: sent.append(call[2]))
        command.upgrade(config, "head")
        self.assertEqual(rows(page.LIST_INDEXES), page.INDEXES)
        self.assertEqual(str(sent).count("CREATE INDEX CONCURRENTLY"), 2)

    def test_nothing_is_left_to_migrate(self):
        self.assertEqual(changes(), [])

    def test_queries_use_the_indexes(self):
        self.assert_finds("by_token", [7], Order.token == page.token_of(7))
        self.assert_finds("by_token", [8, 9], Order.token.in_(map(page.token_of, (0, 8, 9))))
        self.assert_finds("by_number", [1207], Order.tenant == 7, Order.number == "n12")

    def test_a_reflected_index_can_be_made_again(self):
        table = sa.Table("orders", sa.MetaData(), autoload_with=engine)
        self.assertCountEqual([index.name for index in table.indexes], ["by_number", "by_token"])
        for index in table.indexes:
            index.drop(engine)
            index.create(engine)
        self.assertEqual(rows(page.LIST_INDEXES), page.INDEXES)

    def test_unique(self):
        index = sa.Index("one_email", Order.email, postgresql_using="bloomtype", unique=True)
        self.addCleanup(Order.__table__.indexes.remove, index)
        self.addCleanup(autogenerate("unique").unlink)

        if int(rows("SHOW server_version_num")[0][0]) < 180000:
            self.assertRaisesRegex(sa.exc.NotSupportedError, page.NO_UNIQUE,
                                   command.upgrade, config, "head")
            return
        command.upgrade(config, "head")
        self.assert_finds("one_email", [7], Order.email == "7@example.com")
        with Session(engine) as session, self.assertRaisesRegex(sa.exc.IntegrityError, "one_email"):
            session.add(Order(id=0, email="7@example.com"))
            session.flush()
        self.assertEqual(changes(), [])
        command.downgrade(config, "indexes")
        self.assertEqual(rows(page.LIST_INDEXES), page.INDEXES)

    def test_runtime_filters(self):
        query = sa.select(Order).join(Tenant, Tenant.id == Order.tenant).where(Tenant.region == 7)
        self.assertNotRegex(ids_and_plan(engine, query)[1], page.FILTERED)

        asking = sa.create_engine(URL, connect_args=eval(page.code('"options"')))
        self.addCleanup(asking.dispose)
        ids, plan = ids_and_plan(asking, query)
        self.assertRegex(plan, page.FILTERED)
        self.assertCountEqual(ids, range(7, page.ROWS, 50))


if __name__ == "__main__":
    unittest.main()
