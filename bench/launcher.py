"""Runs a command and writes what it cost. Usage: launcher.py REPORT COMMAND...

Linux starts a child's peak memory at its parent's, so the benchmark, which has large libraries
loaded, measures through this small process. It must import next to nothing.
"""

import os
import sys
import time

if __name__ == "__main__":
    report, *command = sys.argv[1:]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    wall = time.perf_counter() - start
    figures = f"{wall} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss / 1024}"
    os.write(os.open(report, os.O_WRONLY | os.O_CREAT, 0o644), figures.encode())
    sys.exit(os.waitstatus_to_exitcode(status))
