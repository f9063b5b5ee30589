"""The catalog's access to table files."""

import io
import re
import uuid
from dataclasses import dataclass
from urllib.parse import urlsplit

from pyiceberg.io import InputFile, OutputFile
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.serializers import FromInputFile, ToOutputFile
from pyiceberg.table.metadata import TableMetadata

from ..errors import ApiError
from .wire import bad_request, refusals

_S3_NEEDS = {"s3.endpoint", "s3.access-key-id", "s3.secret-access-key"}


@dataclass(frozen=True)
class Version:
    """One metadata file and what it holds."""

    location: str
    metadata: TableMetadata


class _InBucket(InputFile, OutputFile):
    """An object that is read and written whole, through a test's bucket."""

    def __init__(self, location: str, bucket):
        super().__init__(location)
        self._bucket, self._key = bucket, location.removeprefix(f"{bucket.url}/")

    def __len__(self) -> int:
        return len(self._bucket.get(self._key))

    def exists(self) -> bool:
        return self._key in self._bucket.keys(self._key)

    def to_input_file(self) -> InputFile:
        return self

    def open(self, seekable: bool = True):
        return io.BytesIO(self._bucket.get(self._key))

    def create(self, overwrite: bool = False):
        bucket, key = self._bucket, self._key

        class Upload(io.BytesIO):
            def close(self):
                if not self.closed:
                    bucket.put(key, self.getvalue())
                super().close()

        return Upload()


class Storage(PyArrowFileIO):
    """Reaches only local files, the test's S3 server and `buckets`, whatever a client names."""

    def __init__(self, properties: dict[str, str]):
        if properties and not properties.keys() >= _S3_NEEDS:
            raise ValueError(f"S3 needs the properties {sorted(_S3_NEEDS)}")
        # Without a region, PyIceberg would ask AWS for the bucket's.
        super().__init__({"s3.region": "us-east-1"} | properties | {"s3.resolve-region": "false"})
        self.buckets: list = []  # Each has a `url`, and `keys`, `get` and `put`.

    def new_input(self, location: str):
        file = self._in_bucket(location)
        return super().new_input(self._reachable(location)) if file is None else file

    def new_output(self, location: str):
        file = self._in_bucket(location)
        return super().new_output(self._reachable(location)) if file is None else file

    def read(self, location: str) -> Version:
        try:
            with refusals():
                return Version(location, FromInputFile.table_metadata(self.new_input(location)))
        except OSError as error:
            raise ApiError(404, "NotFoundException", f"Cannot read {location}: {error}") from None

    def write(self, metadata: TableMetadata, previous: Version | None = None) -> Version:
        """Numbering restarts after a file that is not named in the catalog's way."""
        numbered = previous and re.search(r"/(\d+)-[^/]*$", previous.location)
        number = int(numbered[1]) + 1 if numbered else 0
        folder = metadata.properties.get("write.metadata.path", f"{metadata.location}/metadata")
        location = f"{folder.rstrip('/')}/{number:05}-{uuid.uuid4()}.metadata.json"
        try:
            with refusals():
                ToOutputFile.table_metadata(metadata, self.new_output(location))
        except OSError as error:
            message = f"Cannot write {location}: {error}"
            raise ApiError(500, "UncheckedIOException", message) from None
        return Version(location, metadata)

    def purge(self, version: Version) -> None:
        """Deletes what the metadata refers to, and leaves other files in its folders."""
        metadata = version.metadata
        paths = {version.location, *(each.metadata_file for each in metadata.metadata_log)}
        for snapshot in metadata.snapshots:
            paths.add(snapshot.manifest_list)
            for manifest in snapshot.manifests(self):
                paths.add(manifest.manifest_path)
                entries = manifest.fetch_manifest_entry(self, discard_deleted=False)
                paths.update(entry.data_file.file_path for entry in entries)
        for path in paths:
            if self.new_input(path).exists():
                self.delete(path)

    def _in_bucket(self, location: str) -> _InBucket | None:
        holders = (each for each in self.buckets if location.startswith(f"{each.url}/"))
        return next((_InBucket(location, bucket) for bucket in holders), None)

    def _reachable(self, location: str) -> str:
        scheme = urlsplit(location).scheme
        local = scheme == "file" or location.startswith("/")
        if not local and not (scheme in ("s3", "s3a") and "s3.endpoint" in self.properties):
            raise bad_request(f"The catalog has no access to the storage at {location}.")
        return location
