"""What stands around a team's server: an OpenID provider and a TLS proxy, both on loopback."""

import datetime
import select
import socket
import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import oidc_provider_mock
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from flask import abort, request
from werkzeug.serving import make_server


@dataclass
class Provider:
    """`prompts` has the `prompt` of each request to sign in. Addresses that start with one of `down` answer 503."""

    issuer: str = ""
    prompts: list = field(default_factory=list)
    down: tuple = ()


@contextmanager
def provider(claims_of):
    """A mock provider that knows these users, by subject."""
    app = oidc_provider_mock.app(user_claims=[oidc_provider_mock.User(sub=s, claims=c) for s, c in claims_of.items()])
    running = Provider()

    @app.before_request
    def note():
        if request.path.startswith(running.down):
            abort(503)
        if (request.method, request.path) == ("GET", "/oauth2/authorize"):
            running.prompts.append(request.args.get("prompt"))

    @app.after_request
    def without_outside_styles(response):
        response.headers["Content-Security-Policy"] = "default-src 'none'"
        return response

    with _running(make_server("127.0.0.1", 0, app, threaded=True)) as port:
        running.issuer = f"http://127.0.0.1:{port}"
        yield running


@contextmanager
def tls_proxy(target_port, folder):
    """The https address of a proxy that passes every request on as it is, in plain HTTP."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(_certificate(folder))

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with (
                suppress(OSError),
                context.wrap_socket(self.request, server_side=True) as outer,
                socket.create_connection(("127.0.0.1", target_port)) as inner,
            ):
                outer.setblocking(False)
                while True:
                    for source in [outer] if outer.pending() else select.select([outer, inner], [], [])[0]:
                        try:
                            data = source.recv(2**16)
                        except ssl.SSLWantReadError:
                            continue
                        if not data:
                            return
                        outer.setblocking(True)
                        (inner if source is outer else outer).sendall(data)
                        outer.setblocking(False)

    class Proxy(socketserver.ThreadingTCPServer):
        daemon_threads, request_queue_size = True, 64

    with _running(Proxy(("127.0.0.1", 0), Relay)) as port:
        yield f"https://127.0.0.1:{port}"


@contextmanager
def _running(server):
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def _certificate(folder):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=127.0.0.1")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day).sign(
        key, hashes.SHA256()
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "proxy.pem").write_bytes(private + certificate.public_bytes(pem))
    return folder / "proxy.pem"
