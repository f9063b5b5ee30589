"""Maps a method and a path to a handler."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from ..errors import ApiError
from .messages import Request


@dataclass(frozen=True)
class Route:
    method: str
    pattern: re.Pattern
    handler: Callable  # (state, request, **path parts) -> a Response, or a dict to send as JSON
    public: bool


class Routes(list[Route]):
    """The routes under one base path. `{name}` matches a segment and `{name*}` all the rest."""

    def __init__(self, base: str = ""):
        self._base = base

    def on(self, method: str, path: str = "", public: bool = False) -> Callable:
        pattern = (self._base + path).replace(".", r"\.")
        pattern = re.sub(r"\{(\w+)\*\}", r"(?P<\1>.+)", pattern)
        pattern = re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", pattern)

        def register(handler: Callable) -> Callable:
            self.append(Route(method, re.compile(pattern + "/?"), handler, public))
            return handler

        return register


def find_route(routes: Iterable[Route], request: Request) -> tuple[Route, dict[str, str]]:
    for route in routes:
        if route.method == request.method and (match := route.pattern.fullmatch(request.path)):
            return route, {name: unquote(part) for name, part in match.groupdict().items()}
    raise no_endpoint(request)


def no_endpoint(request: Request) -> ApiError:
    message = f"No API found for '{request.method} {request.path}'"
    return ApiError(404, "ENDPOINT_NOT_FOUND", message)
