#!/usr/bin/env python3
"""A stand-in for the servers that renew logins, on loopback.

    issuer.py LOG [PEM]

It prints its port. With PEM, a key and its certificate, it is a proxy too, whose every tunnel ends at itself.
The refresh token "refresh-N" works once, and takes two seconds to. Each use goes to LOG as "renewed N" or "reused N".
A GET is answered with a page.
"""
import base64
import json
import re
import ssl
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

used = {}


def token(number):
    claims = {"exp": int(time.time()) + 36000, "n": number, "https://api.openai.com/auth": {"chatgpt_account_id": "a"}}
    return f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.access-{number}"


class Handler(BaseHTTPRequestHandler):
    def reply(self, status, value, kind="application/json"):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(sys.argv[2])
        with context.wrap_socket(self.connection, server_side=True) as inner:
            Handler(inner, self.client_address, self.server)

    def do_GET(self):
        self.reply(200 if self.path.endswith("/page") else 404, "The page says marmalade.", "text/plain")

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        found = self.path.endswith("/oauth/token") and re.search(rb"refresh-(\d+)", body)
        if not found:
            return self.reply(400, {})
        number = int(found[1])
        is_first = used.setdefault(number, self) is self
        with open(sys.argv[1], "a", encoding="utf-8") as log:
            log.write(f"{'renewed' if is_first else 'reused'} {number}\n")
        if not is_first:
            return self.reply(400, {"error": "invalid_grant"})
        time.sleep(2)
        tokens = {"access_token": token(number + 1), "id_token": token(number + 1), "refresh_token": f"refresh-{number + 1}"}
        self.reply(200, {**tokens, "expires_in": 36000, "scope": "user:inference"})

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
