"""The stand-ins of world.bash. Each writes what it hears to $WORLD/NAME.heard.

outside:  DNS, HTTP on 80 and 8080, HTTPS on 443, proxies on 3128 and 1080, echo on 7000
host:     HTTP on 9000, at all of the host's addresses
loopback: for the benchmark, echo on 7000 and a source of zeros on 7001
"""
import asyncio
import hashlib
import http.server
import ipaddress
import json
import os
import pathlib
import resource
import select
import socket
import ssl
import struct
import sys
import threading
import time
import urllib.parse

WORLD = pathlib.Path(os.environ["WORLD"])
# A file in $WORLD/names adds a name or changes one. Only the proxy knows hidden.test.
NAMES = {
    "site.test": "203.0.113.10",
    "other.test": "203.0.113.10",
    "six.test": "2001:db8::10",
    "lan.test": "10.9.0.10",
}
ZEROS = memoryview(bytes(1 << 20))


def hear(name, line):
    with open(WORLD / f"{name}.heard", "a") as log:
        print(line, file=log)


def serve_dns(server):
    while True:
        query, client = server.recvfrom(512)
        labels, at = [], 12
        while query[at]:
            labels.append(query[at + 1:at + 1 + query[at]].decode())
            at += 1 + query[at]
        name, kind = ".".join(labels), query[at + 2]
        hear("dns", name)
        override = WORLD / "names" / name
        known = override.read_text() if override.exists() else NAMES.get(name, "")
        packed = [ipaddress.ip_address(text).packed for text in known.split()]
        answers = [struct.pack("!HHHIH", 0xC00C, kind, 1, 0, len(address)) + address
                   for address in packed if len(address) == {1: 4, 28: 16}.get(kind)]
        head = query[:2] + struct.pack("!HHHHH", 0x8180 if known else 0x8183, 1, len(answers), 0, 0)
        server.sendto(head + query[12:at + 5] + b"".join(answers), client)


def send_zeros(send, count):
    for start in range(0, count, len(ZEROS)):
        send(ZEROS[:count - start])


class Site(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, *args):
        super().__init__(*args, directory=WORLD / "www")

    def log_message(self, *args):
        pass

    def reply(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def read_body(self):
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while not chunks or chunks[-1]:
            chunks.append(self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2])
        return b"".join(chunks)

    def stream(self, finish):
        """The second event is sent only once the test has made the file `go`."""
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        self.wfile.write(b"6\r\nfirst\n\r\n")
        while finish and not (WORLD / "go").exists():
            time.sleep(0.02)
        if finish:
            self.wfile.write(b"7\r\nsecond\n\r\n0\r\n\r\n")
        self.close_connection = True

    def do_GET(self):
        hear("http", json.dumps({"path": self.path, "at": self.connection.getsockname()[0],
                                 **{name.lower(): value for name, value in self.headers.items()}}))
        path, _, query = self.path.partition("?")
        last = path.rsplit("/", 1)[-1]
        if last == "":
            self.reply(f"hello from the {sys.argv[1]}\n".encode())
        elif last == "sum":
            self.reply(hashlib.sha1(self.read_body()).hexdigest().encode())
        elif last == "moved":
            self.reply(b"", 302, Location="https://other.test/")
        elif last in ("stream", "cut"):
            self.stream(finish=last == "stream")
        elif last == "zeros":
            self.reply(b"", **{"Content-Length": query})
            send_zeros(self.wfile.write, int(query))
        else:
            super().do_GET()

    do_POST = do_PUT = do_GET


def join(client, server):
    other = {server: client, client: server}
    while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
        other[ready].sendall(data)


class Socks(http.server.BaseHTTPRequestHandler):
    """SOCKS 5, with no password and for names only."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        name = self.rfile.read(self.rfile.read(5)[4]).decode()
        port = int.from_bytes(self.rfile.read(2), "big")
        hear("proxy", f"SOCKS {name}:{port}")
        with socket.create_connection(("203.0.113.10", port)) as server:
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            join(self.connection, server)


class Proxy(Site):
    """Wants a password, and like most proxies will not CONNECT to port 80."""

    def admit(self):
        hear("proxy", f"{self.command} {self.path}")
        if self.headers.get("Proxy-Authorization") != "Basic dXNlcjpzZXNhbWU=":
            self.reply(b"", 407)
        elif self.command == "CONNECT" and self.path.endswith(":80"):
            self.reply(b"", 403)
        else:
            return True

    def do_CONNECT(self):
        if not self.admit():
            return
        with socket.create_connection(("203.0.113.10", int(self.path.rsplit(":", 1)[1]))) as server:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            join(self.connection, server)
        self.close_connection = True

    def do_GET(self):
        if self.admit():
            self.path = urllib.parse.urlsplit(self.path).path
            super().do_GET()

    do_POST = do_GET


class Zeros(http.server.BaseHTTPRequestHandler):
    def handle(self):
        send_zeros(self.wfile.write, int(self.rfile.readline()))


class Server(http.server.ThreadingHTTPServer):
    address_family = socket.AF_INET6
    request_queue_size = 1024

    def server_bind(self):
        self.socket.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        self.socket.bind(self.server_address)

    def handle_error(self, *args):
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(*args)


def start(port, handler, tls=False):
    server = Server(("::", port), handler)
    if tls:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(WORLD / "cert.pem", WORLD / "key.pem")
        server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    threading.Thread(target=server.serve_forever, daemon=True).start()


async def echo(reader, writer):
    try:
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
    except OSError:
        pass
    writer.close()


async def main(role):
    if role == "host":
        start(9000, Site)
    elif role == "loopback":
        start(7001, Zeros)
    else:
        resolver = socket.socket(type=socket.SOCK_DGRAM)
        resolver.bind(("203.0.113.10", 53))
        threading.Thread(target=serve_dns, args=[resolver], daemon=True).start()
        for port, handler in {80: Site, 8080: Site, 443: Site, 3128: Proxy, 1080: Socks}.items():
            start(port, handler, tls=port == 443)
    if role != "host":
        await asyncio.start_server(echo, port=7000, backlog=2048)
    (WORLD / f"{role}.ready").write_text("ready\n")
    await asyncio.Event().wait()


resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
asyncio.run(main(sys.argv[1]))
