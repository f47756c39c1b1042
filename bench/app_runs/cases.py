"""
The queries, and the tenants and modes that they run for. A file in queries/ has one statement,
with parameters such as :tenant. A SELECT must order its rows fully, and an UPDATE must return some
column of each row that it changes, so that answers can be compared.
"""

import itertools
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from bench.database import Database, Settings, require

QUERIES = {path.stem: path.read_text("utf-8")
           for path in sorted(Path(__file__).with_name("queries").glob("*.sql"))}

TENANTS = {"small": 150, "middling": 15, "largest": 1}

# The data ends with 2025.
CONSTANTS = {"today": "2025-12-31", "month": "2025-12-01", "quarter": "2025-10-01",
             "year": "2025-01-01", "country": "DE", "currency": "EUR", "category": "books",
             "segment": "enterprise", "tag": "vip", "search": "%refund%"}

PARAMETER = re.compile(r"(?<!:):([a-z]+)")


@dataclass(frozen=True)
class Mode:
    rls: bool
    generic: bool
    serial: bool

    def __str__(self) -> str:
        return "-".join(word for word, chosen in vars(self).items() if chosen) or "default"

    def settings(self) -> Settings:
        settings: dict[str, str] = {}
        if self.generic:
            settings |= {"plan_cache_mode": "force_generic_plan"}
        if self.serial:
            settings |= {"max_parallel_workers_per_gather": "0", "jit": "off"}
        return settings


MODES = {str(mode): mode
         for mode in itertools.starmap(Mode, itertools.product((False, True), repeat=3))}


def parameters_of(db: Database, tenant: str) -> dict[str, str]:
    """The agent and the product are the tenant's busiest."""
    number = TENANTS[tenant]
    agent, product = db.rows(f"""
        SELECT (SELECT id FROM users WHERE tenant_id = {number} AND name = 'Agent 0'),
               (SELECT min(id) FROM products WHERE tenant_id = {number})""")[0]
    return CONSTANTS | {"tenant": str(number), "agent": str(agent), "product": str(product)}


@dataclass
class Case:
    """A statement in one mode. Its variant is a tenant, or a point of the sweep."""

    name: str
    variant: str
    mode: Mode
    sql: str
    parameters: Mapping[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.name}, {self.variant}"

    @property
    def updated_table(self) -> str | None:
        found = re.search(r"^UPDATE (\w+)", self.sql, re.MULTILINE)
        return found[1] if found else None

    @contextmanager
    def statement(self, db: Database, settings: Settings) -> Iterator[str]:
        """Gives the SQL to run. A generic plan is made here, so that it is not timed."""
        with db.rolled_back():
            for name, value in {**self.mode.settings(), **settings}.items():
                db.run(f"SET LOCAL {name} = '{value}'")
            if self.mode.rls:
                db.run("SET LOCAL ROLE application; SET LOCAL search_path = secured, public;"
                       f" SET LOCAL app.tenant = {self.parameters['tenant']}")
            if not self.mode.generic:
                yield PARAMETER.sub(lambda found: f"'{self.parameters[found[1]]}'", self.sql)
                return

            names = list(dict.fromkeys(PARAMETER.findall(self.sql)))
            db.run("DEALLOCATE ALL; PREPARE query AS\n"
                   + PARAMETER.sub(lambda found: f"${names.index(found[1]) + 1}", self.sql))
            values = ", ".join(f"'{self.parameters[name]}'" for name in names)
            db.run(f"EXPLAIN EXECUTE query({values})")
            yield f"EXECUTE query({values})"
            require(db.value("SELECT custom_plans FROM pg_prepared_statements") == 0,
                    "the plan was not generic")
