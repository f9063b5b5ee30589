"""Runs the weir program as a user would, in a home of its own."""

import json
import os
import subprocess
from pathlib import Path

from pyiceberg.table import StaticTable

from tests.support.servers import bare_environment

ROOT = Path(__file__).resolve().parents[2]
TIMEOUT_SECONDS = 300  # Only so that a hang fails its own test.


def find_binary():
    binary = Path(os.environ.get("WEIR_BINARY") or ROOT / "build/release/bin/weir").absolute()
    if not binary.is_file():
        raise FileNotFoundError(f"{binary} does not exist. Run ./dev build, or set WEIR_BINARY.")
    return binary


def sanitizer_settings():
    """What `./dev test threads` sets for the program. Empty in other runs."""
    if "TSAN_OPTIONS" not in os.environ:
        return {}
    names = ("TSAN_OPTIONS", "ARROW_DEFAULT_MEMORY_POOL")
    return {name: os.environ[name] for name in names if name in os.environ}


class Weir:
    """One installation. Commands run in `folder` and see the variables in `env`, and no others."""

    def __init__(self, folder):
        self.binary = find_binary()
        self.folder = folder
        self.home = folder / "weir-home"  # Not created here, because weir must do that itself.
        self.env = bare_environment(folder) | sanitizer_settings() | {"WEIR_HOME": str(self.home)}
        self._started = []

    def write(self, name, content):
        """Writes text or bytes to a file in the working folder and returns its path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def start(self, *args, env=None, **popen):
        """Starts weir with pipes for all three streams. The process ends with the test."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(
            [self.binary, *map(str, args)],
            cwd=self.folder,
            env=self.env | (env or {}),
            encoding="utf-8",
            **pipes | popen,
        )
        self._started.append(process)
        return process

    def run(self, *args, stdin="", env=None):
        """Returns the CompletedProcess, whatever its status."""
        process = self.start(*args, env=env)
        stdout, stderr = process.communicate(stdin, timeout=TIMEOUT_SECONDS)
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def ok(self, *args, **options):
        """Runs with --json, requires success and returns the document."""
        return self._document(args, 0, options)

    def fails(self, *args, status=1, **options):
        """Runs with --json, requires that status and an `error`, and returns the document."""
        document = self._document(args, status, options)
        assert document.get("error"), f"the failure has no error message: {document}"
        return document

    def ids(self, pipeline="orders"):
        """The values of the column `id` in a pipeline's table, sorted."""
        return sorted(row["id"] for row in self.ok("query", "--pipeline", pipeline)["results"])

    def set_s3_secret(self, name, s3):
        """Saves the server's keys and region as a secret."""
        keys = (f"accessKey={s3.access_key}", f"secretKey={s3.secret_key}", f"region={s3.region}")
        self.ok("secret", "set", name, *keys)

    @staticmethod
    def table(metadata_location, s3=None):
        """Opens a table with PyIceberg. A table in a bucket needs its server as `s3`."""
        if s3 is None and metadata_location.startswith("s3"):
            raise ValueError("pass the table's server as s3=, or PyIceberg would turn to AWS")
        return StaticTable.from_metadata(metadata_location, s3.iceberg_properties if s3 else {})

    @classmethod
    def rows(cls, metadata_location, s3=None):
        """The table's rows as dictionaries, in no promised order."""
        return cls.table(metadata_location, s3).scan().to_arrow().to_pylist()

    def close(self):
        """Ends the processes that are still running."""
        for process in self._started:
            with process:
                process.kill()

    def _document(self, args, status, options):
        result = self.run(*args, "--json", **options)
        report = f"weir {' '.join(map(str, args))}\n{result.stdout}\n{result.stderr}"
        assert result.returncode == status, f"status {result.returncode}, not {status}: {report}"
        try:
            return json.loads(result.stdout)
        except json.JSONDecodeError as error:
            raise AssertionError(f"the output is not one JSON document: {report}") from error
