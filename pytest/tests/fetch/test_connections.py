"""How a pack may travel: never by plain HTTP unless that is allowed, and past a busy server."""

import email.utils
import time
import types

import pytest

import feeds
from corcheck.base.errors import SetupError
from corcheck.runtimes import nuget_config, packs, web
from feeds import NAME, PLATFORM

ALLOWED = 'allowInsecureConnections="True"'
PATHS = {
    "index": "/index.json",
    "versions": f"/flat/{NAME}/index.json",
    "package": f"/flat/{NAME}/8.0.10/{NAME}.8.0.10.nupkg",
}


@pytest.fixture
def plain(feed, monkeypatch):
    monkeypatch.delenv(nuget_config.SOURCE_VARIABLE)
    with feeds.serving() as server:
        yield server


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(web, "time", types.SimpleNamespace(sleep=taken.append, time=time.time))
    return taken


def lead_to(plain, feed, way):
    """Returns the source to configure."""
    if way in PATHS:
        feed.first_answers[PATHS[way]] = [(302, {"Location": plain.url + PATHS[way]})]
    if way == "resource":
        feed.base = plain.base
    return {"source": plain.index, "capitals": plain.index.replace("http", "HTTP")}.get(
        way, feed.index
    )


@pytest.mark.parametrize("way", ["source", "capitals", "resource", *PATHS])
def test_plain_http_needs_that_sources_permission(feed, plain, users_config, way):
    source = lead_to(plain, feed, way)
    other = f'<add key="other" value="/no/such/folder" {ALLOWED}/></'
    refused = feeds.sources('allowInsecureConnections="false"', a=source).replace("</", other)
    feeds.configure(users_config, refused)
    with pytest.raises(SetupError, match=r"is plain HTTP.*allowInsecureConnections"):
        packs.get("8", PLATFORM)
    assert (plain.requests, feeds.cached()) == ([], [])

    feeds.configure(users_config, feeds.sources(ALLOWED, a=lead_to(plain, feed, way)))
    assert packs.get("8", PLATFORM).version == "8.0.10"
    assert plain.requests


def test_the_variable_gives_no_permission(plain, users_config, monkeypatch):
    monkeypatch.setenv(nuget_config.SOURCE_VARIABLE, plain.index)
    with pytest.raises(SetupError, match="is plain HTTP"):
        packs.get("8", PLATFORM)
    feeds.configure(users_config, feeds.sources(ALLOWED, a=plain.index))
    assert packs.get("8", PLATFORM).version == "8.0.10"


def test_a_feed_cannot_lead_to_another_protocol(feed, plain, users_config, tmp_path):
    feeds.configure(users_config, feeds.sources(ALLOWED, a=feed.index))
    feed.first_answers[".nupkg"] = [(302, {"Location": plain.url.replace("http", "ftp")})]
    for base in (feed.base, tmp_path.as_uri()):
        feed.base = base
        with pytest.raises(SetupError, match="no HTTPS address"):
            packs.get("8", PLATFORM)


def test_a_certificate_must_be_trusted(feed, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(SetupError, match="certificate verify failed"):
        packs.get("8", PLATFORM)


def test_a_token_in_an_address_is_not_shown(feed):
    feed.first_answers[".nupkg"] = [(302, {"Location": f"{feed.url}/blob?sig=secret"})]
    with pytest.raises(SetupError, match=r"HTTP status 404 for \S+/blob\)"):
        packs.get("8", PLATFORM)


@pytest.mark.parametrize("what", PATHS)
def test_a_busy_server_is_asked_again(feed, pauses, capsys, what):
    feed.first_answers[PATHS[what]] = [(429, {"Retry-After": 7}), (503, {}), (503, {})]
    assert (packs.get("8", PLATFORM).version, pauses) == ("8.0.10", [7, 2, 4])
    assert "HTTP status 429" in capsys.readouterr().err


def test_retry_after_may_be_a_date_or_nonsense(feed, pauses):
    dates = [email.utils.formatdate(time.time() + ahead, usegmt=True) for ahead in (100, -100)]
    feed.first_answers[".nupkg"] = [(503, {"Retry-After": each}) for each in (*dates, "-5")]
    packs.get("8", PLATFORM)
    assert (8 < pauses[0] <= 101, pauses[1:]) == (True, [0, 4])


@pytest.mark.parametrize(
    ("answer", "cause", "expected"),
    [
        ((503, {}), "HTTP status 503 .*, 5 times", [1, 2, 4, 8]),
        ((429, {"Retry-After": 86400}), "asks for a pause of 86400 s", []),
        ((429, {"Retry-After": 50}), "at most 120 s in all", [50, 50]),
        ((403, {"Retry-After": 1}), "HTTP status 403", []),
    ],
)
def test_patience_has_an_end(feed, pauses, answer, cause, expected):
    feed.first_answers["/index.json"] = [answer] * 100
    with pytest.raises(SetupError, match=cause):
        packs.get("8", PLATFORM)
    assert (pauses, len(feed.requests)) == (expected, len(expected) + 1)
