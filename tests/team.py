"""Sign-in settings for tests that meet no provider."""

import pytest

from frmc_app import sign_in

ENVIRONMENT = {
    "FRMC_PUBLIC_URL": "https://frmc.example.org",
    "FRMC_OIDC_ISSUER": "http://127.0.0.1/never-asked",
    "FRMC_OIDC_CLIENT_ID": "frmc",
    "FRMC_OIDC_CLIENT_SECRET": "the client's secret",
    "FRMC_ADMIN": "Ada@example.org",
}


@pytest.fixture
def signing_in(monkeypatch):
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    sign_in.configured.cache_clear()
