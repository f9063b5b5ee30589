"""Runs a command beside a throwaway PostgreSQL, which WEIR_TEST_POSTGRES_URL names.

Usage: python -m tests.support.with_postgres COMMAND...
"""

import os
import signal
import subprocess
import sys

from tests.support.credentials import without_cloud_credentials
from tests.support.postgres import running_postgres


def main(command):
    if not command:
        print(__doc__, file=sys.stderr)
        return 2
    # Leaving by an exception stops the server and removes its folder.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _frame: sys.exit(128 + received))
    with running_postgres() as server:
        env = without_cloud_credentials(os.environ) | {"WEIR_TEST_POSTGRES_URL": server.url}
        try:
            status = subprocess.call(command, env=env)
        except OSError as error:
            print(f"could not run {command[0]}: {error.strerror}", file=sys.stderr)
            return 127
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
