"""A small OpenID Connect provider on loopback. It signs in whoever `subject` names, with no questions."""

import base64
import hashlib
import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

CLIENT_ID, CLIENT_SECRET = "duppay", "a-client-secret"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.subject, self.claims, self.grants = "1001", {}, {}
        self.variables = {
            "DUPPAY_OIDC_ISSUER": self.issuer,
            "DUPPAY_OIDC_CLIENT_ID": CLIENT_ID,
            "DUPPAY_OIDC_CLIENT_SECRET": CLIENT_SECRET,
            "DUPPAY_OIDC_NAME": "County ID",
        }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, provider = urlsplit(self.path), self.server
        if address.path == "/authorize":
            asked, code = dict(parse_qsl(address.query)), secrets.token_hex(8)
            provider.grants[code] = asked
            back = f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
            self.answer(302, {}, Location=back)
        elif address.path == "/userinfo":
            self.answer(200, {"sub": provider.subject} | provider.claims)
        else:
            ends = {"authorization_endpoint": "authorize", "token_endpoint": "token"}
            ends |= {"userinfo_endpoint": "userinfo", "jwks_uri": "keys"}
            self.answer(
                200, {"issuer": provider.issuer} | {k: f"{provider.issuer}/{v}" for k, v in ends.items()}
            )

    def do_POST(self):
        provider = self.server
        sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked = provider.grants.pop(sent["code"], {})
        proof = base64.urlsafe_b64encode(hashlib.sha256(sent["code_verifier"].encode()).digest()).rstrip(b"=")
        if (proof.decode(), sent["client_secret"]) != (asked.get("code_challenge"), CLIENT_SECRET):
            self.answer(400, {"error": "invalid_grant"})
            return
        now = int(time.time())
        claims = {
            "iss": provider.issuer,
            "aud": CLIENT_ID,
            "sub": provider.subject,
            "iat": now,
            "exp": now + 60,
        }
        id_token = jwt.encode(claims | provider.claims, provider.key, "ES256")
        self.answer(200, {"access_token": secrets.token_hex(8), "token_type": "Bearer", "id_token": id_token})

    def answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def running_provider():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()
