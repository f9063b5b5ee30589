"""One pipeline and its catalog, with the checks that every scenario makes."""

import contextlib
import json
import sqlite3
from pathlib import Path

SYNC_OFF = {"WEIR_UNITY_CATALOG_SYNC": "false"}


def mentions(text, *phrases):
    missing = [phrase for phrase in phrases if phrase not in text]
    assert not missing, f"{missing} not in: {text}"


def ids_of(rows):
    return sorted(row["id"] for row in rows)


class Scenario:
    """The pipeline `orders`, which the catalog's own API knows as `key`."""

    def __init__(self, weir, catalog, key, block, store=None, s3=None):
        self.weir, self.catalog, self.key, self.s3 = weir, catalog, key, s3
        self.name = "orders"
        self.block = {"enabled": True, "credentialsSecret": "uc", "catalog": "main"} | block
        self.store = {"prefixKey": "orders", "fileFormat": "iceberg"} | (store or {})
        self.prefix = weir.home / "store/orders"

    def definition(self, mode, block=None, **store):
        """With no mode, it has no unityCatalog block. A field that is None is left out."""

        def given(fields):
            return {name: value for name, value in fields.items() if value is not None}

        definition = {"name": self.name, "destination": {"objectStore": given(self.store | store)}}
        if mode:
            definition["unityCatalog"] = given(self.block | {"catalogMode": mode} | (block or {}))
        return self.weir.write("pipeline.json", json.dumps(definition))

    def save(self, mode, block=None, **store):
        return self.weir.ok("pipeline", "apply", self.definition(mode, block, **store))

    def start_with(self, mode, block=None, **store):
        """Saves the pipeline and loads row 1."""
        self.save(mode, block, **store)
        return self.loads(1)

    def load_command(self, row):
        """`row` is an id, or the text of a file."""
        text = row if isinstance(row, str) else f"id,note\n{row},row {row}\n"
        return "load", self.weir.write("rows.csv", text), "--pipeline", self.name

    def loads(self, row, *flags, **options):
        run = self.weir.ok(*self.load_command(row), *flags, **options)
        assert (run["status"], run["warnings"]) == ("success", [])
        return run

    def warns(self, row, *phrases, action="rest-commit"):
        """The run completes with one warning, which the audit log has too."""
        run = self.weir.ok(*self.load_command(row))
        assert run["status"] == "warning"
        (warning,) = run["warnings"]
        mentions(warning, *phrases)
        mentions(self.audited(action, "warning")[0], *phrases)
        return run

    def falls_back(self, row, *phrases):
        """The catalog is refused, and the rows go by path."""
        run = self.warns(row, *phrases)
        mentions(run["warnings"][0], "uc-rest:", "by path")
        mentions(self.state(register="refused", state="error")["restRefusedReason"], *phrases)
        assert row in self.ids_by_path(run)
        return run

    def fails(self, row, *phrases, **options):
        run = self.weir.fails(*self.load_command(row), **options)
        assert run["status"] == "error"
        mentions(run["error"], *phrases)
        return run

    def is_refused(self, row, *phrases, **options):
        """The run fails before it writes, and the audit log and the state say why."""
        run = self.fails(row, *phrases, **options)
        mentions(self.audited("rest-commit", "failure")[0], *phrases)
        mentions(self.state(register="refused", state="error")["restRefusedReason"], *phrases)
        return run

    def state(self, **expected):
        state = self.weir.ok("pipeline", "unity-catalog", self.name)
        assert {name: state.get(name) for name in expected} == expected, state
        return state

    def is_current(self, mode, ids):
        """The catalog has these rows, and the state and the audit log name its current file."""
        assert self.ids() == ids
        current = self.catalog.metadata_location(self.key)
        state = self.state(
            register=mode,
            catalogMode=mode,
            state="synced",
            restMetadataLocation=current,
            restRefusedReason=None,
        )
        assert state["lastRestCommitAt"]
        mentions(self.audited("rest-commit", "success")[0], current)

    def audited(self, action, outcome):
        """The messages of such entries, newest first."""
        return [
            entry.get("errorMessage") or entry["metadata"]["message"]
            for entry in self.weir.ok("audit", "--category", "unity-catalog")["entries"]
            if (entry["action"], entry["outcome"]) == (action, outcome)
        ]

    def ids(self, key=None):
        return ids_of(self.catalog.rows(key or self.key))

    def ids_by_path(self, run):
        location = run["table"]["metadataLocation"]
        assert Path(location).name.startswith("v"), f"{location} is a catalog's file"
        return ids_of(self.weir.rows(location, self.s3))

    def query(self, **options):
        return self.weir.ok("query", "--pipeline", self.name, **options)

    def files(self):
        """Those under the prefix in the built-in store."""
        return {path for path in self.prefix.rglob("*") if path.is_file()}

    def erase(self, command, *flags):
        """Resets or deletes the pipeline. Returns the warnings, which the audit log has too."""
        warnings = self.weir.ok("pipeline", command, self.name, "--yes", *flags)["warnings"]
        assert set(warnings) <= set(self.audited("pipeline-delete", "warning"))
        return warnings

    def state_sql(self, statement):
        with contextlib.closing(sqlite3.connect(self.weir.home / "state.db")) as database, database:
            return database.execute(statement).fetchall()

    def killed_at(self, fault, row):
        """Starts a load, and kills it once `fault` has caught its request."""
        process = self.weir.start(*self.load_command(row))
        fault.wait(timeout=120)
        process.kill()
        process.wait()
