"""Sign-in against a real OpenID provider, which checks passwords, the client's secret and its addresses."""

import pytest
from playwright.sync_api import expect

from tests.browser import glewlwyd
from tests.browser.pages import button, see
from tests.browser.server import Server
from tests.browser.signing_in import ask_for_sign_in, backdate

pytestmark = pytest.mark.skipif(not glewlwyd.installed(), reason="needs Debian's package glewlwyd")


def give_password(page, name):
    page.get_by_role("textbox", name="Login").fill(name)
    page.get_by_role("textbox", name="Password").fill(glewlwyd.PASSWORD)
    button(page, "OK").click()


def come_back_next_day(server, page):
    backdate(server, page, hours=24)
    page.reload()
    see(page, "Your sign-in has run out")
    button(page, "Sign in").click()


def test_signing_in_coming_back_signing_out_and_being_removed_at_the_provider(page, tmp_path):
    server = Server(tmp_path)
    with glewlwyd.glewlwyd(tmp_path, f"{server.url}/oauth2callback") as provider:
        provider.add_user("Ada")
        ask_for_sign_in(server, server.url, provider.issuer)
        # Glewlwyd does not say whether an address is verified, and only its administrator can set one.
        server.environment["FRMC_OIDC_TRUST_EMAIL"] = "1"
        with server:
            page.goto(f"{server.url}/settings")
            button(page, "Sign in").click()
            give_password(page, "ada")
            expect(page.get_by_role("checkbox")).to_have_count(3)
            for scope in page.get_by_role("checkbox").all():
                scope.check()
            button(page, "Grant access").click()
            button(page, "Continue").click()
            see(page, "Signed in as Ada")

            come_back_next_day(server, page)
            button(page, "Continue").click()
            see(page, "Signed in as Ada")

            button(page, "Sign out").click()
            see(page, f"Then you will be redirected to: {server.url}/oauth2callback")
            button(page, "Logout").click()
            see(page, "Session closed")
            page.goto(f"{server.url}/settings")
            button(page, "Use another account").click()
            give_password(page, "ada")
            button(page, "Continue").click()
            see(page, "Signed in as Ada")

            provider.remove_user("Ada")
            come_back_next_day(server, page)
            give_password(page, "ada")
            see(page, "Authentication error")
            assert page.request.get(f"{server.url}/api/editor/track", max_retries=2).status == 401
    assert "Traceback" not in server.log.read_text()
