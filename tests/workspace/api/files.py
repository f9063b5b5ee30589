"""The Files API, on volumes."""

import re
from email.utils import format_datetime

from ..catalog import volumes
from ..catalog.objects import File, Volume
from ..clock import to_datetime
from ..errors import ApiError, already_exists, invalid, not_found
from ..state import State
from ..web.messages import Request, Response
from ..web.router import Routes
from .paging import sized_page

routes = Routes("/api/2.0/fs")


@routes.on("PUT", "/files/{path*}")
def upload(state: State, request: Request, path: str):
    if path.endswith("/"):
        raise invalid(f"A file's path cannot end with a slash: /{path}")
    volume, path = _locate(state, request, path)
    if not request.flag("overwrite", default=True) and path in volume.files:
        raise already_exists("The file being created already exists.")
    volumes.write_file(volume, path, File(request.body, state.clock.millis()))
    return Response(204)


@routes.on("GET", "/files/{path*}")
@routes.on("HEAD", "/files/{path*}")
def download(state: State, request: Request, path: str):
    volume, path = _existing_file(state, request, path)
    file = volume.files[path]
    headers = {
        "Content-Type": "application/octet-stream",
        "Last-Modified": format_datetime(to_datetime(file.modified_at), usegmt=True),
    }
    if not (span := re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers.get("Range", ""))):
        return Response(200, file.data, headers)
    first, size = int(span[1]), len(file.data)
    last = min(int(span[2] or size), size - 1)
    if first > last:
        raise ApiError(416, "OUT_OF_RANGE", "The requested range is not satisfiable.")
    headers["Content-Range"] = f"bytes {first}-{last}/{size}"
    return Response(206, file.data[first : last + 1], headers)


@routes.on("DELETE", "/files/{path*}")
def delete(state: State, request: Request, path: str):
    volume, path = _existing_file(state, request, path)
    del volume.files[path]
    return Response(204)


@routes.on("PUT", "/directories/{path*}")
def create_directory(state: State, request: Request, path: str):
    volumes.make_directories(*_locate(state, request, path))
    return Response(204)


@routes.on("HEAD", "/directories/{path*}")
def directory_exists(state: State, request: Request, path: str):
    _existing_directory(state, request, path)
    return Response(200)


@routes.on("GET", "/directories/{path*}")
def list_directory(state: State, request: Request, path: str):
    volume, path = _existing_directory(state, request, path)
    paths, token = sized_page(
        state, request, {each: each for each in volumes.entries(volume, path)}
    )
    return {"contents": [_entry(volume, each) for each in paths], "next_page_token": token}


@routes.on("DELETE", "/directories/{path*}")
def delete_directory(state: State, request: Request, path: str):
    volume, path = _existing_directory(state, request, path)
    if path == volume.root:
        raise invalid("A volume's root directory cannot be deleted.")
    if volumes.entries(volume, path):
        raise ApiError(400, "BAD_REQUEST", "The directory is not empty.")
    volume.directories.remove(path)
    return Response(204)


def _locate(state: State, request: Request, path: str) -> tuple[Volume, str]:
    write = request.method in ("PUT", "DELETE")
    return volumes.locate(state.metastore, f"/{path}", request.caller, write)


def _existing_file(state: State, request: Request, path: str) -> tuple[Volume, str]:
    volume, path = _locate(state, request, path)
    if path not in volume.files:
        raise not_found("The file being accessed is not found.")
    return volume, path


def _existing_directory(state: State, request: Request, path: str) -> tuple[Volume, str]:
    volume, path = _locate(state, request, path)
    if not volumes.is_directory(volume, path):
        raise not_found("The directory being accessed is not found.")
    return volume, path


def _entry(volume: Volume, path: str) -> dict:
    file = volume.files.get(path)
    return {
        "path": path if file else f"{path}/",
        "name": path.rpartition("/")[2],
        "is_directory": not file,
        "file_size": file and len(file.data),
        "last_modified": file and file.modified_at,
    }
