"""Drives the mirror `dbx`, and works out from the workspace what it should hold."""

import json

import pytest

from tests.workspace.catalog.privileges import sees, shown_principals

READ = "USE CATALOG, USE SCHEMA, SELECT"
OTHER_KINDS = ("volume", "function", "model")
PROMISED = ("tableId", "tableType", "comment", "owner", "tags", "viewDefinition", "constraints")

on_both_databases = pytest.mark.parametrize("state", ["sqlite", "postgres"], indirect=True)


class Mirrored:
    def __init__(self, weir, ws):
        self.weir, self.ws = weir, ws
        self.reader = ws.add_service_principal("reader", groups=["crew"])
        self._cursor = None
        weir.env["WEIR_RETRY_SECONDS"] = "0"
        ws.grant(self.reader, "CAN_USE", ws.warehouse)
        ws.grant(self.reader, "USE SCHEMA, SELECT", "system.access")
        self.add_catalog("main")
        self.set_secret(host=ws.url, token=self.reader.token, warehouse=ws.warehouse.id)

    def add_catalog(self, name, **fields):
        catalog = self.ws.add_catalog(name, **fields)
        self.ws.grant(self.reader, f"{READ}, READ VOLUME, EXECUTE", catalog)
        return catalog

    def grant_by_table(self, *names):
        """Replaces the reader's SELECT on `main` with grants that can be revoked one by one."""
        self.ws.revoke(self.reader, "SELECT", "main")
        for name in names:
            self.ws.grant(self.reader, "SELECT", name)

    def set_secret(self, **fields):
        self.weir.ok("secret", "set", "dbx", *(f"{key}={value}" for key, value in fields.items()))

    def arguments(self, *flags, **settings):
        config = ["--config", self.weir.write("mirror.json", json.dumps(settings))]
        return ["sync", "dbx", *flags, *(config if settings else [])]

    def sync(self, *flags, status="success", **settings):
        self.ws.clear_log()
        run = self.weir.fails if status == "error" else self.weir.ok
        result = run(*self.arguments(*flags, **settings))
        assert result["status"] == status, result
        return result

    def lines(self, form, *flags):
        result = self.weir.run("export", "dbx", "--format", form, *flags)
        assert result.returncode == 0, result.stderr
        return [json.loads(line) for line in result.stdout.split("\n") if line]

    def export(self, kind="table"):
        lines = self.lines("jsonl", "--kind", kind)
        tables = {line["fullName"]: line for line in lines}
        assert len(tables) == len(lines), "a name is exported twice"
        return tables

    def news(self):
        """The feed's entries since the last call."""
        page = self.weir.ok("changes", "dbx", *(["--since", self._cursor] if self._cursor else []))
        self._cursor = page["nextCursor"]
        return page["changes"]

    def headlines(self):
        """Of tables, without changes that are only to their grants."""
        return sorted(
            (change["kind"], change["table"])
            for change in self.news()
            if change["objectKind"] == "table" and not _is_only_grants(change)
        )

    def table_calls(self):
        """The tables that the last sync asked for by name."""
        calls = self.ws.requests("GET", "unity-catalog/tables/")
        return sorted(call.path.rpartition("/")[2] for call in calls)

    def truth(self):
        tables = (self.ws.table(name) for name in self.ws.tables())
        return {each.full_name: _true(each) for each in tables if sees(self.reader, each, True)}

    def assert_true(self):
        assert {name: _promised(line) for name, line in self.export().items()} == self.truth()

    def visible(self, kind):
        """The workspace's objects of one kind that the reader sees, by full name."""
        return {
            each.full_name: each
            for each in self.ws.objects(kind)
            if sees(self.reader, each, True) and each.name != "information_schema"
        }

    def assert_every_kind_true(self):
        self.assert_true()
        for kind in (*OTHER_KINDS, "schema", "catalog"):
            truth = {name: _true_object(each) for name, each in self.visible(kind).items()}
            assert {
                name: _promised_object(line) for name, line in self.export(kind).items()
            } == truth
        grants = {
            (line["objectKind"], line["object"], line["principal"], line["privilege"])
            for line in self.lines("jsonl", "--kind", "grant")
        }
        assert grants == {
            (kind, name, principal, privilege)
            for kind in ("catalog", "schema", "table", *OTHER_KINDS)
            for name, each in self.visible(kind).items()
            for principal in shown_principals(self.reader, each) or each.grants
            for privilege in each.grants.get(principal, ())
        }


def _is_only_grants(change):
    paths = [each["path"] for each in change["diff"]]
    return change["kind"] == "updated" and all(path.startswith("grants.") for path in paths)


def _promised_object(line):
    parameters = [[each["name"], each["type"]] for each in line.get("parameters", [])]
    return [line["comment"], line["owner"], line["tags"], line.get("definition"), parameters]


def _true_object(each):
    parameters = [[one.name, one.type.text] for one in getattr(each, "parameters", [])]
    return [each.comment, each.owner, each.tags, getattr(each, "definition", None), parameters]


def _policy(policy):
    return policy and {"function": policy.function, "columns": list(policy.columns)}


def _promised(line):
    keys = ("name", "type", "nullable", "comment", "tags")
    return {key: line[key] for key in PROMISED} | {
        "columns": [[column[key] for key in keys] for column in line["columns"]],
        "policies": [line.get("rowFilter"), *(column.get("mask") for column in line["columns"])],
        "tagsAbove": [line.get("catalogTags", {}), line.get("schemaTags", {})],
    }


def _true(table):
    return {
        "tableId": table.id,
        "tableType": table.table_type,
        "comment": table.comment,
        "owner": table.owner,
        "tags": table.tags,
        "viewDefinition": table.view_definition,
        "constraints": [_key(table, key) for key in sorted(table.keys, key=lambda key: key.name)],
        "columns": [[c.name, c.type.text, c.nullable, c.comment, c.tags] for c in table.columns],
        "policies": [_policy(table.row_filter), *(_policy(each.mask) for each in table.columns)],
        "tagsAbove": [table.parent.parent.tags, table.parent.tags],
    }


def _key(table, key):
    own = {"name": key.name, "columns": [table.column(name).name for name in key.columns]}
    if key is table.primary_key:
        return own | {"type": "PRIMARY KEY"}
    parent = {"parentTable": key.parent.full_name, "parentColumns": key.parent_columns}
    return own | {"type": "FOREIGN KEY"} | parent
