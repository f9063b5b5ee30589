"""Paths in volumes."""

from ..errors import already_exists, invalid
from ..identities import Identity
from .metastore import Metastore
from .objects import File, Volume
from .privileges import require


def locate(
    metastore: Metastore, path: str, who: Identity | None = None, write: bool = False
) -> tuple[Volume, str]:
    """The volume that holds `path`, and the path as that volume keeps it."""
    parts = path.removeprefix("dbfs:").removesuffix("/").split("/")
    if parts[:2] != ["", "Volumes"] or len(parts) < 5:
        raise invalid(f"Path must start with /Volumes/<catalog>/<schema>/<volume>: {path}")
    if {"", ".", ".."} & set(parts[2:]) or "\0" in path:
        raise invalid(f"Invalid path: {path}")
    volume = metastore.find(Volume, parts[2:5], who)
    if who:
        if write:
            require(who, "WRITE VOLUME", volume)
        require(who, "READ VOLUME", volume)
    return volume, "/".join([volume.root, *parts[5:]])


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def is_directory(volume: Volume, path: str) -> bool:
    return path == volume.root or path in volume.directories


def make_directories(volume: Volume, path: str) -> None:
    if is_directory(volume, path):
        return
    if path in volume.files:
        raise already_exists(f"A file exists at {path}.")
    make_directories(volume, parent_of(path))
    volume.directories.add(path)


def write_file(volume: Volume, path: str, file: File) -> None:
    if is_directory(volume, path):
        raise already_exists(f"A directory exists at {path}.")
    make_directories(volume, parent_of(path))
    volume.files[path] = file


def entries(volume: Volume, directory: str) -> list[str]:
    return [path for path in (*volume.files, *volume.directories) if parent_of(path) == directory]
