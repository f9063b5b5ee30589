"""One Databricks pipeline, with the steps that most tests take."""

import json
import re

LOAD = "^(COPY INTO|MERGE|INSERT OVERWRITE)"
MODES = {"append": {}, "merge": {"keyFields": ["id"]}, "overwrite": {"truncateBeforeWrite": True}}
ON = {"enabled": True}
PATIENT = {"WEIR_RETRY_SECONDS": "60"}


def mentions(text, *phrases):
    missing = [phrase for phrase in phrases if phrase not in text]
    assert not missing, f"{missing} not in: {text}"


def set_secret(weir, ws, **fields):
    fields = {"host": ws.url, "warehouse": ws.warehouse.id} | fields
    return weir.ok("secret", "set", "dbx", *(f"{key}={value}" for key, value in fields.items()))


def fields(**types):
    columns = [{"name": name, "type": kind} for name, kind in types.items()]
    return {"schemaProperties": {"fields": columns}}


def paste_grants(ws, text):
    """Runs the GRANT statements in a message as the admin, and returns them."""
    grants = re.findall(r"GRANT [^;]+(?=;)", text)
    for grant in grants:
        ws.sql(grant)
    return grants


class Orders:
    def __init__(self, weir, ws, pipeline="orders", table="orders"):
        self.weir, self.ws, self.pipeline = weir, ws, pipeline
        self.name = f"main.sales.{table}"
        self.database = {"useDatabricks": True, "credentialsSecret": "dbx"}
        self.database |= {"dbName": "main", "schema": "sales", "table": table}

    def definition(self, database=None, **rest):
        destination = {"database": self.database | (database or {})}
        definition = {"name": self.pipeline, "destination": destination} | rest
        return self.weir.write("pipeline.json", json.dumps(definition))

    def save(self, database=None, **rest):
        self.weir.ok("pipeline", "apply", self.definition(database, **rest))
        return self

    def command(self, rows, file="rows.csv"):
        """`rows` is an id, or the text of a file."""
        text = rows if isinstance(rows, str) else f"id,note\n{rows},row {rows}\n"
        return "load", self.weir.write(file, text), "--pipeline", self.pipeline

    def loads(self, rows, *flags, file="rows.csv", **options):
        run = self.weir.ok(*self.command(rows, file), *flags, **options)
        assert (run["status"], run["warnings"]) == ("success", [])
        return run

    def warns(self, rows, *phrases):
        """Returns the run's only warning."""
        run = self.weir.ok(*self.command(rows))
        assert (run["status"], len(run["warnings"])) == ("warning", 1), run
        mentions(run["warnings"][0], *phrases)
        return run["warnings"][0]

    def fails(self, rows, *phrases, **options):
        run = self.weir.fails(*self.command(rows), **options)
        mentions(run["error"], *phrases)
        return run

    def start(self, rows):
        return self.weir.start(*self.command(rows), "--json")

    def state(self, **options):
        return self.weir.ok("pipeline", "unity-catalog", self.pipeline, **options)

    @property
    def table(self):
        return self.ws.table(self.name)

    def rows(self):
        return self.ws.rows(self.name)

    def ids(self):
        return [row["id"] for row in self.rows()]
