"""A web server on loopback that answers from a table of paths."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from msgspec import Struct


class Request(Struct, frozen=True):
    method: str
    path: str
    query: dict[str, str]
    headers: Message
    body: bytes


class Response(Struct, frozen=True):
    body: str | bytes = b""
    status: int = 200
    headers: dict[str, str] = {}


Answer = Response | str | bytes


class Server(ThreadingHTTPServer):
    """`routes` maps a path, or "*" for any other, to an answer or to a function that makes one."""

    request_queue_size = 256

    def __init__(self, host: str = "127.0.0.1") -> None:
        super().__init__((host, 0), _Handler)
        self.origin = f"http://{host}:{self.server_port}"
        self.routes: dict[str, Answer | Callable[[Request], Answer]] = {}
        self.requests: list[Request] = []


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:  # the client gave up, or a route hung up on purpose
            self.close_connection = True

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, unquote(url.path), dict(parse_qsl(url.query)), self.headers, body)
        self.server.requests.append(request)
        routes = self.server.routes
        route = routes.get(request.path, routes.get("*", Response("Not Found", 404)))
        answer = route(request) if callable(route) else route
        response = answer if isinstance(answer, Response) else Response(answer)
        content = response.body.encode() if isinstance(response.body, str) else response.body
        self.send_response(response.status)
        for name, value in {"Content-Length": str(len(content)), **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET  # noqa: N815

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serve(host: str = "127.0.0.1") -> Iterator[Server]:
    with Server(host) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
