"""Random things that happen to a workspace. Hardly any moves `last_altered`."""

import contextlib
import random

from tests.e2e.mirror.mirrored import OTHER_KINDS, READ
from tests.workspace.catalog.objects import PrimaryKey
from tests.workspace.catalog.types import Policy
from tests.workspace.errors import ApiError, SqlError

CATALOGS = ["main", "cat-a-log", "third"]
SCHEMAS = ["a", "b", "c-d"]
TABLES = [f"t{number}" for number in range(7)]
TEXTS = [None, "", "one", "two"]  # Few, so that edits are often undone.
TYPES = ["INT", "BIGINT", "STRING", "ARRAY<STRUCT<x: INT>>"]


class History:
    def __init__(self, mirror, seed):
        self.ws, self.reader, self.random = mirror.ws, mirror.reader, random.Random(seed)
        self._dropped = []
        self._keys = 0
        mirror.grant_by_table()
        for _ in range(40):
            self.step(self.create)
        for _ in range(12):
            self.step(self.set_primary_key)
            self.step(self.add_foreign_key)
            self.step(self.create_other)
            self.step(self.create_other)

    def step(self, edit=None):
        edits = (
            [self.create] * 3 + [self.rename_table] * 3 + [self.tag] * 3 + [self.add_foreign_key]
        )
        edits += [self.drop, self.undrop, self.recreate, self.swap, self.describe, self.give_away]
        edits += [self.change_column, self.set_primary_key, self.change_grant, self.change_grant]
        edits += [self.edit_folder, self.false_alarm, self.pass_time, self.rename_key_column]
        edits += [self.create_other, self.drop_other, self.rename_other, self.describe_folder]
        edits += [self.edit_other, self.grant_to_others, self.set_policy] * 2
        # An edit may meet a name that is taken, or nothing to edit.
        with self.ws.editing(), contextlib.suppress(ApiError, SqlError, IndexError):
            (edit or self.random.choice(edits))()

    def pick(self, items):
        return self.random.choice(list(items))

    def table(self):
        table = self.ws.table(self.pick(self.ws.tables()))
        if self.random.random() < 0.2:
            self.ws.touch(table)
        return table

    def create(self, name=None):
        name = name or ".".join(map(self.pick, (CATALOGS, SCHEMAS, TABLES)))
        columns = f"id INT, v {self.pick(TYPES)}"
        if self.random.random() < 0.2:
            table = self.ws.add_view(name, columns, "SELECT 1", owner=self.reader)
        else:
            table = self.ws.add_table(name, columns)
        self.ws.grant(self.reader, "SELECT", table)
        self.ws.grant(self.reader, READ.removesuffix(", SELECT"), table.parent.parent)

    def drop(self):
        self._dropped.append(self.ws.drop(self.table(), audited=self.random.random() < 0.7))

    def undrop(self):
        table = self._dropped.pop()
        if not any(above.dropped for above in table.parent.chain()):
            self.ws.undrop(table)

    def recreate(self):
        self.create(self.ws.drop(self.table()).full_name)

    def rename_table(self):
        table = self.table()
        self.ws.rename(
            table, f"{table.parent.parent.name}.{self.pick(SCHEMAS)}.{self.pick(TABLES)}"
        )

    def swap(self):
        first = self.table()
        second = self.pick(each for each in first.parent.tables.values() if each is not first)
        names = first.full_name, second.full_name
        self.ws.rename(first, f"{first.parent.full_name}.spare")
        self.ws.rename(second, names[0])
        self.ws.rename(first, names[1])

    def edit_folder(self):
        folder = self.pick(list(self.table().chain())[1:])
        if self.random.random() < 0.3:
            self.ws.drop(folder)
        elif folder.parent:
            self.ws.rename(folder, f"{folder.parent.name}.{self.pick([*SCHEMAS, 'e'])}")
        else:
            self.ws.rename(folder, self.pick([*CATALOGS, "fourth"]))

    def describe(self):
        table = self.table()
        self.pick([table, *table.columns]).comment = self.pick(TEXTS)

    def give_away(self):
        if (table := self.table()).view_definition is None:
            table.owner = self.pick(["ann", "bob"])
        else:
            table.view_definition = self.pick(["SELECT 1", "SELECT 2"])

    def tag(self):
        table = self.table()
        tags = self.pick([*table.chain(), *table.columns]).tags
        if (value := self.pick(TEXTS)) is None:
            tags.clear()
        else:
            tags[self.pick("xy")] = value

    def change_column(self):
        table = self.table()
        [new] = self.ws.columns(f"{self.pick('vwx')} {self.pick(TYPES)}")
        new.nullable = self.random.random() < 0.5
        others = [column for column in table.columns[1:] if column.name != new.name]
        self.random.shuffle(others)
        table.columns[1:] = others + [new] * self.random.randrange(2)

    def set_primary_key(self):
        if not (table := self.table()).primary_key:
            self._keys += 1
            table.primary_key = PrimaryKey(f"pk{self._keys}", [table.columns[0].name])

    def add_foreign_key(self):
        child = self.table()
        parent = self.pick(t for t in map(self.ws.table, self.ws.tables()) if t.primary_key)
        if child.foreign_keys:
            child.foreign_keys.pop()
            return
        self._keys += 1
        columns = [child.columns[0].name], parent.primary_key.columns
        self.ws.add_foreign_key(child, columns[0], parent, columns[1], name=f"fk{self._keys}")

    def rename_key_column(self):
        table, name = self.table(), self.pick(["id", "key"])
        table.columns[0].name = name
        for key in table.keys:
            key.columns[:] = [name]
        for child in map(self.ws.table, self.ws.tables()):
            for key in child.foreign_keys:
                if key.parent is table:
                    key.parent_columns[:] = [name]

    def change_grant(self):
        table = self.table()
        target, privilege = self.pick(
            [(table, "SELECT")] * 5 + [(table.parent.parent, "USE CATALOG")]
        )
        self.pick([self.ws.grant, self.ws.revoke])(self.reader, privilege, target)

    def false_alarm(self):
        alarm = self.pick([{"status": 403}, {"metastore_id": "another"}, {}])
        self.ws.record_audit("deleteTable", self.table().full_name, **alarm)

    def other(self):
        return self.pick(self.ws.objects(self.pick(OTHER_KINDS)))

    def create_other(self):
        """Under the names that tables have too."""
        kind = self.pick(OTHER_KINDS)
        name = ".".join(map(self.pick, (CATALOGS, SCHEMAS, TABLES)))
        made = getattr(self.ws, f"add_{kind}")(name)
        self.ws.grant(self.reader, "READ VOLUME" if kind == "volume" else "EXECUTE", made)
        self.ws.grant(self.reader, READ.removesuffix(", SELECT"), made.parent.parent)

    def drop_other(self):
        self.ws.drop(self.other(), audited=self.random.random() < 0.7)

    def rename_other(self):
        moved = self.pick(self.ws.objects("volume"))
        self.ws.rename(moved, f"{moved.parent.full_name}.{self.pick(TABLES)}")

    def edit_other(self):
        edited = self.other()
        field = self.pick(["comment", "owner", "own"])
        if field == "comment":
            edited.comment = self.pick(TEXTS)
        elif field == "owner":
            edited.owner = self.pick(["ann", "crew"])
        elif edited.kind == "Volume":
            edited.tags = self.pick([{}, {"x": "one"}, {"x": ""}])
        elif edited.kind == "Function":
            edited.definition = self.pick(["1", "2"])
            edited.parameters = self.ws.columns(f"p {self.pick(TYPES)}")[: self.random.randrange(2)]

    def describe_folder(self):
        folder = self.pick(list(self.table().chain())[1:])
        folder.comment, folder.owner = self.pick(TEXTS), self.pick(["ann", "ann", "crew"])

    def grant_to_others(self):
        """The reader sees those to its group, and the rest only where that group is an owner."""
        target = self.pick(self.pick([self.table, self.other])().chain())
        privilege = "EXECUTE" if target.kind == "Function" else "APPLY TAG"
        self.pick([self.ws.grant, self.ws.revoke])(self.pick(["crew", "ann"]), privilege, target)

    def set_policy(self):
        table = self.table()
        policy = self.pick([None, Policy("main.a.f"), Policy("main.a.f", ("id",)), Policy("c.a.g")])
        if self.random.random() < 0.5:
            table.row_filter = policy
        else:
            self.pick(table.columns).mask = policy

    def pass_time(self):
        self.ws.clock.advance(hours=self.pick([1, 30]))
        self.ws.settings.access_delay = self.pick([0, 3 * 86_400])
