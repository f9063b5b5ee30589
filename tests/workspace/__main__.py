"""Serves a workspace with sample tables until SIGTERM or the end of standard input."""

import argparse
import contextlib
import json
import signal
import sys

from .samples import add_samples
from .workspace import Workspace


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.workspace", description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--tls", action="store_true", help="serve HTTPS, and print ca_file")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        Workspace(port=options.port, tls=options.tls) as ws,
        contextlib.suppress(KeyboardInterrupt),
    ):
        add_samples(ws)
        address = {"url": ws.url, "token": ws.token, "warehouse_id": ws.warehouse.id}
        if ws.ca_file:
            address["ca_file"] = str(ws.ca_file)
        print(json.dumps(address), flush=True)
        while sys.stdin.buffer.read1():
            pass


if __name__ == "__main__":
    main()
