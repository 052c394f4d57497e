import pytest

import feeds
from corcheck.runtimes import nuget_config


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return feeds.make_certificate(tmp_path_factory.mktemp("certificate"))


@pytest.fixture
def users_config(tmp_path, monkeypatch):
    return feeds.isolate(tmp_path, monkeypatch)


@pytest.fixture
def feed(users_config, certificate, monkeypatch):
    """By HTTPS. It is the only source."""
    with feeds.serving(certificate) as server:
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        monkeypatch.setenv(nuget_config.SOURCE_VARIABLE, server.index)
        yield server
