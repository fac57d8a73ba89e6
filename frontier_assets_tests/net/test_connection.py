"""Replies as real servers frame them, kept connections, and tunnels through a proxy."""

import gzip
import select
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest
import trustme

from frontier_assets.model import Cause
from frontier_assets_tests.net.test_fetcher import failure

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"


@contextmanager
def listening(handle):
    """Hands each connection to `handle`, and then closes it."""

    def accept():
        with suppress(OSError):
            while True:
                with listener.accept()[0] as connection:
                    handle(connection)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"


def saying(reply):
    return listening(lambda connection: connection.recv(9999) and connection.sendall(reply))


@pytest.mark.parametrize(
    "reply",
    [
        CHUNKED + b"1\r\no\r\n1;note=1\r\nk\r\n0\r\nTrailer: 1\r\n\r\n",
        b"HTTP/1.0 200 OK\r\n\r\nok",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: Chunked \r\n\r\n2\r\nok\r\n0\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Encoding:\r\n gzip \r\n\r\n" + gzip.compress(b"ok", mtime=0),
        b"HTTP/1.1 200 OK\r\nContent-Length: 2, 2\r\nContent-Length: 2\r\n\r\nok and more",
        b"HTTP/1.1 200\nContent-Length: 2\n\nok",
        b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + OK,
        b"HTTP/1.1 200 OK\r\nServer: " + "服务器".encode("gbk") + b"\r\nContent-Length: 2\r\n\r\nok",
    ],
)
def test_each_framing_gives_the_body(fetcher, reply):
    with saying(reply) as address:
        assert fetcher().get(f"http://{address}/").body == b"ok"


@pytest.mark.parametrize(
    ("reply", "cause", "words"),
    [
        (CHUNKED + b"2\r\nok\r\n", Cause.TRUNCATED, "cut off"),
        (CHUNKED + b"9\r\nok", Cause.TRUNCATED, "cut off"),
        (CHUNKED + b"-1\r\n" + bytes(300_000), Cause.TOO_LARGE, "larger than"),
        (b"SSH-2.0-Example\r\n", Cause.UNREACHABLE, "not HTTP"),
        (b"", Cause.UNREACHABLE, "without response"),
        (b"HTTP/1.1 200 OK\r\nServer: a\r\nContent-Ty", Cause.TRUNCATED, "cut off"),
        (b"HTTP/1.1 200 OK\r\nServer: a\r\n", Cause.TRUNCATED, "cut off"),
        (b"HTTP/1.1 200 OK\r\nOdd name: a\r\nContent-Length: 9\r\n\r\nok", Cause.UNREACHABLE, "malformed header"),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nok", Cause.UNREACHABLE, "Content-Length"),
        (b"HTTP/1.1 200 OK\r\nContent-Length: -9\r\n\r\nok", Cause.UNREACHABLE, "Content-Length"),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n", Cause.UNREACHABLE, "Transfer-Enc"),
    ],
    ids=range(11),
)
def test_a_broken_reply_is_never_taken_for_a_page(fetcher, reply, cause, words):
    with saying(reply) as address:
        error = failure(fetcher(), f"http://{address}/", max_bytes=100_000)
    assert error.cause is cause
    assert words in str(error)


def test_a_redirect_to_a_chinese_path_is_followed(fetcher, web):
    web.routes["/通知"] = "ok"
    with saying(f"HTTP/1.1 302 Found\r\nLocation: {web.origin}/通知\r\n\r\n".encode()) as address:
        assert fetcher().get(f"http://{address}/").body == b"ok"


def test_a_connection_is_kept_until_its_server_closes_it(fetcher):
    served, closed = [], threading.Semaphore(0)

    def twice(connection):
        for _ in range(2):
            connection.recv(9999)
            served.append(connection.getpeername())
            connection.sendall(OK)
        connection.close()
        closed.release()

    client = fetcher()
    with listening(twice) as address:
        for _ in range(2):
            assert [client.get(f"http://{address}/").body for _ in range(2)] == [b"ok"] * 2
            assert closed.acquire(timeout=20)
    assert len(set(served)) == 2


@pytest.mark.parametrize(
    "first",
    [
        b"HTTP/1.1 304 Not Modified\r\nTransfer-Encoding: chunked\r\n\r\n",
        b"HTTP/1.1 304 Not Modified\r\nContent-Length: 500\r\n\r\n",
        b"HTTP/1.1 404 Not Found\r\nContent-Length: 2\r\n\r\nno",
        OK + b" and more than it announced",
    ],
)
def test_a_reply_ends_where_it_should_and_leaves_nothing_for_the_next(fetcher, first):
    replies = iter([first, OK])

    def keep_open(connection):
        while connection.recv(9999):
            connection.sendall(next(replies))

    client = fetcher(timeout=5)
    with listening(keep_open) as address:
        assert client.get(f"http://{address}/", accept={304, 404}).status == int(first.split()[1])
        assert client.get(f"http://{address}/").body == b"ok"


@pytest.mark.parametrize(("scheme", "start"), [("http", b"HTTP/1.0 200 OK\r\n\r\nhalf a page"), ("https", b"")])
def test_stopping_fails_a_reply_of_no_stated_length_and_a_handshake(fetcher, scheme, start):
    asked, ended = threading.Event(), threading.Event()

    def stall(connection):
        connection.recv(9999)
        connection.sendall(start)
        asked.set()
        ended.wait()

    client = fetcher(timeout=60)
    with ThreadPoolExecutor() as thread, listening(stall) as address:
        fetching = thread.submit(failure, client, f"{scheme}://{address}/")
        assert asked.wait(20)
        client.network.stop()
        try:
            assert fetching.result(20).cause is Cause.OUT_OF_TIME
        finally:
            ended.set()


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_secure_site_is_reached_through_a_proxys_tunnel(fetcher, web, monkeypatch, tmp_path, scheme):
    authority, server_side, asked = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("site.example", "127.0.0.1").configure_cert(server_side)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    web.socket, web.routes["/"] = server_side.wrap_socket(web.socket, server_side=True), "secure"

    def tunnel(plain):
        client = server_side.wrap_socket(plain, server_side=True) if scheme == "https" else plain
        with client, socket.create_connection(web.server_address) as site:
            asked.append(client.recv(9999).decode())
            client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            while data := (ready := select.select([client, site], [], [])[0][0]).recv(99999):
                (site if ready is client else client).sendall(data)

    with listening(tunnel) as address:
        client = fetcher(lambda name, port: [name], allow_hosts=["site.example"], proxy=f"{scheme}://via:b@{address}")
        assert [client.get("https://site.example/").body for _ in range(2)] == [b"secure"] * 2
    [request] = asked
    assert request.startswith("CONNECT site.example:443 ")
    assert "Proxy-Authorization: Basic dmlhOmI=" in request
    assert "Proxy-Authorization" not in web.requests[0].headers


def test_a_proxy_that_refuses_or_is_not_for_http_is_named(fetcher):
    with saying(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n") as address:
        for scheme, words in (("http", "407 Proxy Authentication Required"), ("socks5", "http:// or https://")):
            client = fetcher(allow_hosts=["site.example"], proxy=f"{scheme}://{address}")
            assert words in str(failure(client, "https://site.example/"))
