import gzip
import socket
import ssl
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from ipaddress import ip_address

import pytest
import trustme

from frontier_assets.demo.server import Response, serve
from frontier_assets.model import Cause, SourceError
from frontier_assets.net.guard import is_public


def failure(fetcher, url, **options):
    with pytest.raises(SourceError) as caught:
        fetcher.get(url, **options)
    return caught.value


def redirect(to):
    return Response(status=302, headers={"Location": to})


def in_turn(*answers):
    remaining = iter(answers)
    return lambda request: next(remaining)


@contextmanager
def dripping(start):
    """A server that sends `start` and then one byte at a time."""
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def drip():
            with suppress(OSError), listener.accept()[0] as connection:
                connection.sendall(start)
                for _ in range(600):
                    connection.sendall(b"x")
                    time.sleep(0.05)

        threading.Thread(target=drip, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"


@pytest.mark.parametrize(
    ("status", "cause"),
    [(403, "blocked"), (412, "blocked"), (521, "blocked"), (404, "moved"), (429, "rate_limited"), (500, "http_error")],
)
def test_a_bad_status_has_a_named_cause(fetcher, web, status, cause):
    web.routes["/"] = Response("no", status)
    assert failure(fetcher(), web.origin).cause == cause


def test_passing_failures_are_retried_and_lasting_ones_are_not(fetcher, web):
    busy = Response("", 503, {"Retry-After": "0"})
    web.routes = {"/busy": in_turn(busy, busy, "at last"), "/long": Response("", 429, {"Retry-After": "7200"})}
    patient = fetcher(retries=2)
    assert patient.get(f"{web.origin}/busy").body == b"at last"
    assert failure(patient, f"{web.origin}/long").retry_after == 7200
    assert failure(patient, f"{web.origin}/gone").status == 404
    assert [request.path for request in web.requests] == ["/busy"] * 3 + ["/long", "/gone"]
    assert web.requests[0].headers["User-Agent"].startswith("ParallelFrontier/")


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\nContent-Length: 600\r\n\r\n"])
def test_the_deadline_covers_the_whole_request(fetcher, start):
    with dripping(start) as url:
        assert failure(fetcher(timeout=0.3), url).cause is Cause.TIMEOUT


def test_the_runs_deadline_ends_a_request_early(fetcher):
    with dripping(b"HTTP/1.1 200 OK\r\nContent-Length: 600\r\n\r\n") as url:
        assert failure(fetcher(timeout=60, run_deadline=0.3), url).cause is Cause.OUT_OF_TIME


def test_a_silent_host_gets_one_try_an_address_until_it_answers(fetcher, web, monkeypatch):
    def hang_up(request):
        raise ConnectionResetError

    monkeypatch.setattr("frontier_assets.net.fetcher._BACKOFF", lambda state: 0)
    web.routes = {"*": hang_up, "/alive": "ok"}
    client = fetcher(retries=1)
    for path in ("/a", "/b", "/alive", "/c"):
        with suppress(SourceError):
            client.get(web.origin + path)
    assert [request.path for request in web.requests] == ["/a", "/a", "/b", "/alive", "/c", "/c"]


def test_kept_errors_do_not_keep_their_replies(fetcher, web):
    web.routes["/"] = Response(gzip.compress(bytes(3_000_000)), headers={"Content-Encoding": "gzip"})
    client = fetcher()
    tracemalloc.start()
    errors = [failure(client, web.origin, max_bytes=2_000_000) for _ in range(10)]
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert {error.cause for error in errors} == {Cause.TOO_LARGE}
    assert held < 4_000_000


def test_validators_are_sent_back_and_the_same_bytes_are_unchanged(fetcher, web):
    web.routes["/"] = in_turn(Response("a", headers={"ETag": 'W/"1"'}), Response(status=304), "a", "b")
    client = fetcher()
    first = client.get(web.origin)
    assert [client.get(web.origin, validators=first.validators).unchanged for _ in range(3)] == [True, True, False]
    assert web.requests[1].headers["If-None-Match"] == 'W/"1"'


def test_a_compressed_reply_is_capped_as_it_inflates(fetcher, web):
    packed = {"Content-Encoding": "gzip"}
    web.routes["/bomb"] = Response(gzip.compress(bytes(60_000_000)), headers=packed)
    web.routes["/fine"] = Response(gzip.compress(b"text" * 1000), headers=packed)
    web.routes["/cut"] = Response(gzip.compress(b"text" * 1000)[:-12], headers=packed)
    client = fetcher()
    assert client.get(f"{web.origin}/fine").body == b"text" * 1000
    assert failure(client, f"{web.origin}/cut").cause is Cause.TRUNCATED
    tracemalloc.start()
    assert failure(client, f"{web.origin}/bomb", max_bytes=1_000_000).cause is Cause.TOO_LARGE
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


def test_a_reply_shorter_than_it_promised_is_cut_off(fetcher, web):
    web.routes["/"] = Response("half", headers={"Content-Length": "8", "Connection": "close"})
    assert failure(fetcher(), web.origin).cause is Cause.TRUNCATED


def test_redirects_are_followed_up_to_a_limit(fetcher, web):
    web.routes = {"/old": redirect("/new"), "/new": "here", "/loop": redirect("/loop"), "/file": redirect("file:///x")}
    client = fetcher()
    assert client.get(f"{web.origin}/old").url == f"{web.origin}/new"
    assert "more than 10 redirects" in str(failure(client, f"{web.origin}/loop"))
    assert failure(client, f"{web.origin}/file").cause is Cause.REFUSED_ADDRESS


def test_requests_to_one_host_are_paced_and_limited(fetcher, web):
    lock, inside, most = threading.Lock(), [], []

    def slow(request):
        with lock:
            inside.append(1)
            most.append(len(inside))
        time.sleep(0.05)
        inside.pop()
        return "ok"

    web.routes["/"] = slow
    started = time.monotonic()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(fetcher(per_host=2, delay=0).get, [web.origin] * 8))
        assert max(most) <= 2
        started = time.monotonic()
        list(pool.map(fetcher(per_host=8, delay=0.1).get, [web.origin] * 4))
    assert time.monotonic() - started >= 0.3


def test_a_mirror_serves_its_origin_unseen_and_gets_no_token(fetcher, web, project):
    project.environment["GITHUB_TOKEN"] = "a-long-secret"
    web.routes = {"/site/a": redirect(f"{web.origin}/site/b"), "/site/b": "mirrored"}
    client = fetcher(allow_hosts=[], mirrors={"https://real.example": f"{web.origin}/site/"})
    reply = client.get("https://real.example/a?q=1", token="a-long-secret")
    assert (reply.url, reply.body) == ("https://real.example/b", b"mirrored")
    assert web.requests[0].query == {"q": "1"}
    assert failure(client, "https://real.example/?t=${GITHUB_TOKEN}", configured=True).cause is Cause.NEEDS_SECRET
    assert not any("a-long-secret" in f"{request.headers}{request.query}" for request in web.requests)


def test_a_token_does_not_follow_a_redirect_to_another_origin(fetcher, web):
    with serve() as other:
        web.routes["/"], other.routes["/"] = redirect(other.origin), "ok"
        fetcher().get(web.origin, token="secret")
    assert [server.requests[0].headers["Authorization"] for server in (web, other)] == ["Bearer secret", None]


def test_cookies_go_back_to_their_own_origin_alone(fetcher, web):
    with serve() as other:
        web.routes = {"/": Response(status=302, headers={"Location": "/in", "Set-Cookie": "visit=1"}), "/in": "ok"}
        other.routes["/"] = "ok"
        client = fetcher()
        client.get(web.origin)
        client.get(other.origin)
    assert [request.headers["Cookie"] for request in (*web.requests, *other.requests)] == [None, "visit=1", None]


def test_passwords_in_addresses_go_to_the_site_and_the_proxy(fetcher, web):
    web.routes["/"] = "ok"
    fetcher(proxy=web.origin.replace("//", "//via:b@")).get("http://me:a%40@127.0.0.1/")
    sent = web.requests[0].headers
    assert (sent["Authorization"], sent["Proxy-Authorization"]) == ("Basic bWU6YUA=", "Basic dmlhOmI=")


def test_a_form_is_posted_as_fields_or_as_bytes(fetcher, web):
    web.routes["/"] = lambda request: f"{request.method} {request.headers.get_all('Content-Type')} {request.body}"
    client, as_json = fetcher(), {"content-type": "application/json"}
    assert client.get(web.origin, form={"q": "a 法"}).body.endswith(b"form-urlencoded'] b'q=a+%E6%B3%95'")
    assert client.get(web.origin, form=b"{}", headers=as_json).body == b"POST ['application/json'] b'{}'"
    assert client.get(web.origin, form=b"").body == b"POST None b''"


def test_only_an_address_from_the_config_reads_the_environment(fetcher, web, project):
    project.environment["FEED_KEY"] = "opened"
    web.routes["/"] = "ok"
    client = fetcher()
    client.get(web.origin + "/?k=${FEED_KEY}", configured=True)
    client.get(web.origin + "/?k=${FEED_KEY}")
    assert [request.query["k"] for request in web.requests] == ["opened", "${FEED_KEY}"]
    assert str(failure(client, web.origin + "/?k=${UNSET}", configured=True)) == "needs UNSET"


def test_a_proxy_carries_the_request_but_not_to_a_private_address(fetcher, web):
    web.routes["/page"] = "through the proxy"
    client = fetcher(allow_hosts=[], proxy=web.origin)
    assert client.get("http://site.example/page").body == b"through the proxy"
    assert failure(client, f"{web.origin}/page").cause is Cause.REFUSED_ADDRESS
    assert [request.headers["Host"] for request in web.requests] == ["site.example"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::1]", "[::ffff:127.0.0.1]", "[::ffff:7f00:1]"])
def test_loopback_is_refused_by_default(fetcher, web, host):
    client = fetcher(lambda name, port: ["127.0.0.1" if name == "localhost" else name], allow_hosts=[])
    assert failure(client, f"http://{host}:{web.server_port}/").cause is Cause.REFUSED_ADDRESS
    assert not web.requests


def test_a_redirect_is_checked_like_any_address(fetcher, web):
    web.routes["/"] = redirect(f"http://inner.example:{web.server_port}/private")
    client = fetcher(lambda name, port: ["127.0.0.1"], allow_hosts=["outer.example"])
    assert failure(client, f"http://outer.example:{web.server_port}/").cause is Cause.REFUSED_ADDRESS
    assert [request.path for request in web.requests] == ["/"]


def test_a_name_that_changes_its_answer_gets_only_the_address_that_was_checked(fetcher, web, monkeypatch):
    # One loopback address plays the public one.
    monkeypatch.setattr("frontier_assets.net.guard.is_public", lambda address: str(address) == "127.0.0.1")
    answers = iter([["127.0.0.1"], ["127.0.0.2"], ["127.0.0.1", "127.0.0.2"]])
    web.routes["/"] = Response("ok", headers={"Connection": "close"})
    client, url = fetcher(lambda name, port: next(answers), allow_hosts=[]), f"http://shifty.example:{web.server_port}/"
    assert client.get(url).body == b"ok"
    assert [failure(client, url).cause for _ in range(2)] == [Cause.REFUSED_ADDRESS] * 2
    assert len(web.requests) == 1


def test_tls_checks_the_name_although_the_address_is_pinned(fetcher, web, monkeypatch, tmp_path):
    authority = trustme.CA()
    server_side = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("right.example").configure_cert(server_side)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    web.socket = server_side.wrap_socket(web.socket, server_side=True)
    web.routes["/"] = "secure"
    client = fetcher(lambda name, port: ["127.0.0.1"], allow_hosts=["right.example", "wrong.example"])
    assert client.get(f"https://right.example:{web.server_port}/").body == b"secure"
    assert "certificate" in str(failure(client, f"https://wrong.example:{web.server_port}/"))


def test_which_addresses_are_public():
    """A pure check: nothing is dialled."""
    reserved = """0.0.0.0 10.0.0.1 100.64.0.1 127.0.0.9 169.254.0.1 172.16.0.1 192.0.0.8 192.168.0.1 198.18.0.1
        224.0.0.1 240.0.0.1 :: ::1 ::a00:1 ::ffff:10.0.0.1 ::ffff:100.64.0.1 64:ff9b::a00:1 2001::1 2002:a00:1::
        fc00::1 fe80::1 fec0::1 ff02::1"""
    assert not [address for address in reserved.split() if is_public(ip_address(address))]
    assert all(
        is_public(ip_address(address)) for address in ("11.0.0.1", "::ffff:11.0.0.1", "64:ff9b::b00:1", "2600::1")
    )
