"""A small OpenID provider on loopback. It signs in whoever types an address."""

import base64
import html
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import tomli_w
from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT_ID = "workbench"
CLIENT_SECRET = "client-secret-0123456789"
COOKIE_SECRET = "cookie-secret-" + "0123456789" * 3


def write_sign_in(path, provider_url, app_url, provider=(), **lists):
    settings = {
        "server_metadata_url": f"{provider_url}/.well-known/openid-configuration",
        "client_id": CLIENT_ID,
        "client_secret": CLIENT_SECRET,
        "redirect_uri": f"{app_url}/oauth2callback",
        "cookie_secret": COOKIE_SECRET,
    }
    path.write_text(tomli_w.dumps({"owners": ["Owner@Example.org"], **lists, "provider": settings | dict(provider)}))
    return path


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = RSAKey.generate_key(2048, {"kid": "only"})
        self.unverified = set()
        self.codes = {}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def reply(self, body, status=200, **headers):
        page = isinstance(body, str)
        self.send_response(status)
        for name, value in {"Content-Type": "text/html" if page else "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if page else json.dumps(body)).encode())

    def do_GET(self):
        provider, parts = self.server, urlsplit(self.path)
        query = dict(parse_qsl(parts.query))
        if parts.path == "/.well-known/openid-configuration":
            paths = {"issuer": "", "authorization_endpoint": "/enter", "token_endpoint": "/token", "jwks_uri": "/keys"}
            self.reply({name: provider.url + path for name, path in paths.items()})
        elif parts.path == "/keys":
            self.reply({"keys": [provider.key.as_dict(private=False)]})
        elif parts.path != "/enter":
            self.reply({}, 404)
        elif "email" in query:
            code = secrets.token_hex()
            provider.codes[code] = query
            self.reply(
                "", 302, Location=f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}"
            )
        else:
            kept = "".join(f'<input type="hidden" name="{k}" value="{html.escape(v)}">' for k, v in query.items())
            self.reply(f'<form>{kept}<label>Account <input name="email"></label><button>Continue</button></form>')

    def do_POST(self):
        provider = self.server
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked = provider.codes.pop(form.get("code"), None)
        client = base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        if not asked or self.headers["Authorization"] != f"Basic {client}":
            self.reply({"error": "invalid_grant"}, 400)
            return
        now, email = int(time.time()), asked["email"]
        claims = {"iss": provider.url, "aud": CLIENT_ID, "iat": now, "exp": now + 600, "nonce": asked["nonce"]}
        claims |= {"sub": email, "email": email, "email_verified": email not in provider.unverified}
        token = jwt.encode({"alg": "RS256", "kid": "only"}, claims, provider.key)
        self.reply({"access_token": secrets.token_hex(), "token_type": "Bearer", "id_token": token})
