"""A real SeaweedFS server, with its Iceberg REST catalog, that lasts for one `with` block.

The catalog suits one writer only: it loses simultaneous commits, answers 200 when asked to create
a table that exists, checks no credentials, and cannot register or rename.
"""

import contextlib
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from pyiceberg.catalog.rest import RestCatalog

from tests.support.s3 import S3, Bucket
from tests.support.servers import (
    HOST,
    START_SECONDS,
    answers,
    bare_environment,
    free_ports,
    program,
    serving,
)

ACCOUNT = "admin"
WAREHOUSE = "warehouse"  # The table bucket that the catalog uses when a request has no prefix.
SERVICES = ("master", "volume", "filer", "s3")


@dataclass(frozen=True)
class SeaweedFS:
    s3: S3
    catalog_uri: str

    @property
    def warehouse(self):
        """Where tables go. It accepts only locations of the form NAMESPACE/TABLE."""
        return Bucket(self.s3, WAREHOUSE)

    def catalog(self):
        """PyIceberg's client for the catalog."""
        return RestCatalog("seaweedfs", uri=self.catalog_uri, **self.s3.iceberg_properties)


def _write_identity(path, s3):
    identity = {
        "name": ACCOUNT,
        "credentials": [{"accessKey": s3.access_key, "secretKey": s3.secret_key}],
        "actions": ["Admin", "Read", "Write", "List", "Tagging"],
    }
    path.write_text(json.dumps({"identities": [identity]}))


def _add_empty_volume(folder):
    """Spares the first write to the warehouse a long wait.

    A new master creates no volume for 10 s, and holds back every write for 15 s once it knows a
    volume whose id is above zero. An empty volume 0 avoids both. It is an empty index and an
    eight-byte header that starts with the format version.
    """
    (folder / f"{WAREHOUSE}_0.dat").write_bytes(bytes([3]).ljust(8, b"\0"))
    (folder / f"{WAREHOUSE}_0.idx").touch()


def _create_warehouse(folder, ports):
    master = f"{HOST}:{ports['master.port']}.{ports['master.port.grpc']}"
    shell = subprocess.run(
        [program("weed"), "shell", f"-master={master}"],
        input=f"s3tables.bucket -create -name {WAREHOUSE} -account {ACCOUNT}\n",
        cwd=folder,
        env=bare_environment(folder),
        capture_output=True,
        text=True,
        timeout=START_SECONDS,
    )
    if "arn:" not in shell.stdout:  # The shell exits with 0 when a command fails.
        raise RuntimeError(f"could not create the table bucket:\n{shell.stdout}{shell.stderr}")


def _remove_sockets(ports):
    """No flag moves these out of /tmp, but each is named after a port that was ours."""
    for service in SERVICES:
        port = ports[f"{service}.port.grpc"]
        Path(f"/tmp/seaweedfs-{service}-grpc-{port}.sock").unlink(missing_ok=True)


@contextlib.contextmanager
def running_seaweedfs():
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="weir-seaweedfs-")))
        flags = [f"{service}.{kind}" for service in SERVICES for kind in ("port", "port.grpc")]
        flags.append("s3.port.iceberg")
        ports = dict(zip(flags, free_ports(len(flags)), strict=True))
        stack.callback(_remove_sockets, ports)
        s3 = S3(f"http://{HOST}:{ports['s3.port']}")
        _write_identity(folder / "s3.json", s3)
        _add_empty_volume(folder)
        settings = ports | {
            "dir": folder,
            "ip": HOST,
            "ip.bind": HOST,
            "master.peers": "none",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 1000,  # Each bucket takes several, and an empty one costs nothing.
            "filer": "true",
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.config": "s3.json",
            "s3.localSocket": "s3.sock",
        }
        command = [program("weed"), "server", *(f"-{k}={v}" for k, v in settings.items())]
        with serving(command, folder, lambda: answers(ports["s3.port.iceberg"], "/v1/config")):
            _create_warehouse(folder, ports)
            yield SeaweedFS(s3, f"http://{HOST}:{ports['s3.port.iceberg']}")
