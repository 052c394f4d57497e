"""The load generator, against the kinds of answer that a user's server may give."""

import socketserver
import threading
from types import SimpleNamespace

import pytest

from corcheck.base.errors import SetupError
from corcheck.overhead.hosts import Url
from corcheck.repros.overload import load
from support import PATIENCE

OK = b"HTTP/1.1 200 OK\r\n"


@pytest.fixture
def answering():
    """Gives a target whose server answers each request with these parts."""
    served = []

    class Handler(socketserver.StreamRequestHandler):
        disable_nagle_algorithm = True

        def handle(self):
            for _ in filter(b"\r\n".__eq__, self.rfile):
                served.append(1)
                for part in server.parts:
                    if part is None:
                        return
                    self.wfile.write(part)

    class Server(socketserver.ThreadingTCPServer):
        request_queue_size, daemon_threads = 128, True

    def target(*parts):
        server.parts = parts
        host, port = server.server_address
        facts = {"host": host, "port": port, "path": "/", "patience": PATIENCE, "served": served}
        return SimpleNamespace(**facts, failure=lambda when, seen="": SetupError(seen or "gone"))

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield target
        server.shutdown()


def flood(target, depth):
    with load.connected(target) as client:
        return client.flood(0.01, depth).answered


@pytest.mark.parametrize(
    "parts",
    [
        (OK + b"Content-Length: 8\r\n\r\n", b"a\r\n\r\n", b"bcd"),
        (OK + b"Transfer-Encoding: chunked\r\n\r\n5\r\n0\r\n\r\n", b"\r\n0\r\n", b"A: b\r\n\r\n"),
        (b"HTTP/1.1 204 No Content\r\n\r\n",),
        (OK + b"Connection: close\r\nContent-Length: 1\r\n\r\na", None),
        (b"HTTP/1.0 200 OK\r\n\r\n", b"until the end", None),
    ],
    ids=["length", "chunked", "empty", "closing", "unframed"],
)
def test_each_answer_counts_once(answering, parts):
    target = answering(*parts)
    assert len(load.drive(target, 2000, 0.01).requests) == 20
    assert flood(target, 1) + 20 == len(target.served)


def test_a_pipeline(answering):
    target = answering(OK + b"Content-Length: 1\r\n\r\na")
    assert flood(target, 8) == len(target.served) >= 16


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ((b"HTTP/1.1 500 Oops\r\nContent-Length: 0\r\n\r\n",), "answered 'HTTP/1.1 500 Oops'"),
        ((OK + b"Content-Length: 9\r\n\r\nhalf", None), "gone"),
    ],
)
def test_a_failed_request_is_no_throughput(answering, parts, cause):
    with pytest.raises(SetupError, match=cause):
        flood(answering(*parts), 1)


def test_a_url():
    assert Url.parse("http://localhost:5000/a b?c=%20") == Url("127.0.0.1", 5000, "/a%20b?c=%20")
    assert Url.parse("http://[::1]") == Url("::1", 80, "/")


@pytest.mark.parametrize(
    "text",
    [
        "http://192.0.2.1/",
        "http://shop.invalid/",
        "https://127.0.0.1/",
        "http://[::1]:x",
        "http://[::1]:0",
        "",
    ],
)
def test_a_url_must_be_plain_and_on_loopback(text):
    with pytest.raises(SetupError, match="expected plain HTTP on loopback"):
        Url.parse(text)
