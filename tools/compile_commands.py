"""Reads the commands that CMake gives the compiler and turns them into flags for clang-tidy."""

import json
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

JOINED_SOURCE = re.compile(r'^#include "(.+)"', re.MULTILINE)
PATH_FLAGS = ("-I", "-iquote", "-isystem", "-include")
VALUE_FLAGS = ("-D", "-U", "-o", "-x", "-MF", "-MT", "-MQ", "--param", *PATH_FLAGS)

# Only flags that change what the code means, or what is warned about, reach Clang.
LANGUAGE = ("-std=", "-fno-exceptions", "-fno-rtti", "-fsigned-char", "-funsigned-char")
PROCESSOR = ("-march=", "-msse", "-mavx", "-mbmi", "-mpclmul")
KEPT = ("-D", "-U", "-O", "-W", "-pthread", *LANGUAGE, *PROCESSOR)
# Without -Werror, .clang-tidy alone decides which of Clang's warnings count.
DROPPED = ("-Werror", "-Wa,", "-Wl,", "-Wp,")


@dataclass(frozen=True)
class Unit:
    file: Path
    flags: tuple[str, ...]

    def sources(self) -> list[Path]:
        """The file itself, or the files of the folder that CMake joined in it."""
        if self.file.suffix != ".cxx":
            return [self.file]
        folders = [self.file.parent, *self.paths("-I")]
        names = JOINED_SOURCE.findall(self.file.read_text())
        candidates = (folder / name for name in names for folder in folders)
        return [path.resolve() for path in candidates if path.is_file()]

    def paths(self, *flags: str) -> list[Path]:
        """The values of these path flags."""
        pairs = zip(self.flags, self.flags[1:], strict=False)
        return [Path(value) for flag, value in pairs if flag in flags]


def clang_flags(arguments: list[str], directory: Path) -> tuple[str, ...]:
    """Paths come out absolute and apart from their flags."""
    flags: list[str] = []
    remaining = iter(arguments)
    for argument in remaining:
        if (
            argument == "-Xclang"
        ):  # Names the precompiled header, which would hide a missing include.
            next(remaining)
            continue
        if argument in VALUE_FLAGS:
            argument += next(remaining)
        if flag := next((flag for flag in PATH_FLAGS if argument.startswith(flag)), None):
            flags += [flag, str((directory / argument.removeprefix(flag)).resolve())]
        elif argument.startswith(KEPT) and not argument.startswith(DROPPED):
            flags.append(argument)
    return (*flags, "-Wno-unknown-warning-option")


def read_units(build: Path) -> dict[Path, Unit]:
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        directory = Path(entry["directory"])
        file = (directory / entry["file"]).resolve()
        arguments = entry.get("arguments") or shlex.split(entry["command"])
        units[file] = Unit(file, clang_flags(arguments, directory))
    return units


def system_header_flags(gcc: Path) -> list[str]:
    """Flags that give Clang the libraries, libstdc++ and sysroot that GCC finds implicitly.

    Clang's own built-in headers take the place of GCC's in the order, and the host's are left out.
    """

    def ask(*arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [gcc, *arguments], input="", env={}, capture_output=True, text=True, check=True
        )

    built_in = Path(ask("-print-file-name=include").stdout.strip()).resolve()
    report = ask("-xc++", "-fsyntax-only", "-v", "-").stderr
    listing = report.partition("<...> search starts here:\n")[2].partition("End of search")[0]
    flags = ["-nostdlibinc"]
    flag = "-isystem"
    for line in listing.splitlines():
        folder = Path(line.strip()).resolve()
        if folder.parent == built_in.parent:
            flag = "-idirafter"
        else:
            flags += [flag, str(folder)]
    return flags
