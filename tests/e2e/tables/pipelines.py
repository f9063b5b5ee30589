"""A pipeline as these tests drive it, with PyIceberg as the second opinion."""

import csv
import io
import json
import re
from collections import Counter
from pathlib import Path


def local(location):
    return Path(location.removeprefix("file://"))


def csv_text(header, rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header.split(","), *rows])
    return text.getvalue()


class Pipeline:
    """Rows are tuples. They are compared as Counters, since only their order is free."""

    def __init__(self, weir, name="t", bucket=None):
        self.weir = weir
        self.name = name
        self.bucket = bucket
        self.folder = weir.home / "store" / name
        self._files = 0

    def another(self, name):
        return Pipeline(self.weir, name, self.bucket)

    def define(self, **store):
        store = {"prefixKey": self.name, "fileFormat": "iceberg"} | store
        definition = {"name": self.name, "destination": {"objectStore": store}}
        self.weir.ok("pipeline", "apply", self.weir.write("pipeline.json", json.dumps(definition)))

    def command(self, rows, *flags, header="id,v"):
        """The arguments that load these rows."""
        self._files += 1
        file = self.weir.write(f"{self.name}-{self._files}.csv", csv_text(header, rows))
        return ["load", file, "--pipeline", self.name, *flags]

    def load(self, rows, *flags, header="id,v"):
        return self.weir.ok(*self.command(rows, *flags, header=header))

    def refusal(self, rows, *flags, header="id,v"):
        return self.weir.fails(*self.command(rows, *flags, header=header))["error"]

    def maintain(self, action, *flags):
        return self.weir.ok("table", action, self.name, *flags)

    def select(self, *args):
        answer = self.weir.ok("query", "--pipeline", self.name, *args)
        return Counter(tuple(row.values()) for row in answer["results"])

    def files(self):
        """Every file under the prefix, relative to it."""
        if self.bucket:
            return {key.partition("/")[2] for key in self.bucket.keys(f"{self.name}/")}
        paths = self.folder.rglob("*")
        return {str(path.relative_to(self.folder)) for path in paths if path.is_file()}

    def metadata_location(self):
        """The newest version in the store, whatever Weir's state says. None for no table."""
        matches = (re.fullmatch(r"metadata/v(\d+)\.metadata\.json", name) for name in self.files())
        version = max((int(match[1]) for match in matches if match), default=None)
        root = f"{self.bucket.url}/{self.name}" if self.bucket else f"file://{self.folder}"
        return version and f"{root}/metadata/v{version}.metadata.json"

    def table(self):
        return self.weir.table(self.metadata_location(), self.bucket and self.bucket.s3)

    def rows(self, **scan):
        """What PyIceberg reads."""
        if self.metadata_location() is None:
            return Counter()
        rows = self.table().scan(**scan).to_arrow().to_pylist()
        return Counter(tuple(row.values()) for row in rows)

    def data_files(self):
        return {task.file.file_path: task.file for task in self.table().scan().plan_files()}

    def strays(self):
        """The files, but for metadata versions, that no snapshot refers to."""
        needed = set()
        if self.metadata_location():
            table = self.table()
            for snapshot in table.snapshots():
                needed.add(snapshot.manifest_list)
                for manifest in snapshot.manifests(table.io):
                    needed.add(manifest.manifest_path)
                    entries = manifest.fetch_manifest_entry(table.io)
                    needed.update(entry.data_file.file_path for entry in entries)
            needed = {path.removeprefix(f"{table.location()}/") for path in needed}
        return {name for name in self.files() - needed if name.endswith((".parquet", ".avro"))}

    def edit_metadata(self, edit):
        """Changes the local table's newest metadata in place, as only another engine would."""
        path = local(self.metadata_location())
        metadata = json.loads(path.read_text())
        edit(metadata)
        path.write_text(json.dumps(metadata))

    def holds(self, rows):
        """Requires that PyIceberg and Weir both read exactly these rows."""
        assert self.rows() == Counter(rows), "as PyIceberg reads the table"
        assert self.select() == Counter(rows), "as Weir reads the table"
