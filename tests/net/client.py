"""What the tests and the benchmark ask of the network that curl cannot: client.py ACTION [ARGUMENT...]"""
import os
import random
import resource
import socket
import statistics
import sys
import threading
import time
import urllib.parse


def to_proxy():
    proxy = urllib.parse.urlsplit(os.environ["https_proxy"])
    return socket.create_connection((proxy.hostname, proxy.port), timeout=60)


def first_line(connection):
    with connection.makefile("rb", buffering=0) as reply:
        line = reply.readline()
        while reply.readline().strip():
            pass
    return line.decode().strip()


def connect(way, host, port):
    if way == "direct":
        return socket.create_connection((host, port), timeout=60)
    connection = to_proxy()
    connection.sendall(f"CONNECT [{host}]:{port} HTTP/1.1\r\n\r\n".encode() if ":" in host else
                       f"CONNECT {host}:{port} HTTP/1.1\r\n\r\n".encode())
    head = connection.recv(1024)
    if b" 200 " not in head:
        raise ConnectionRefusedError(head)
    return connection


def reach(*targets):
    """Prints each WAY HOST:PORT at which a stand-in's page answers."""
    for target in targets:
        host, port = target.rsplit(":", 1)
        for way in ["direct"] + ["proxy"] * ("https_proxy" in os.environ):
            try:
                with connect(way, host, port) as connection:
                    connection.sendall(b"GET / HTTP/1.0\r\n\r\n")
                    if b"hello" in connection.makefile("rb").read():
                        print(way, target)
            except (ConnectionError, socket.gaierror):
                pass


def crowd(count):
    """Holds that many connections at once, half by each way, then checks each one's echo."""
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    connections = [connect(["direct", "proxy"][i % 2], "site.test", 7000) for i in range(int(count))]
    for i, connection in enumerate(connections):
        connection.sendall(b"%8d" % i * 1024)
    print(sum(connection.makefile("rb").read(8192) == b"%8d" % i * 1024 for i, connection in enumerate(connections)))


def backed_up(count):
    """Fills every buffer on that many connections before it reads any; prints how many echoes are exact."""
    data = os.urandom(16 << 20)
    connections = [connect("direct", "site.test", 7000) for _ in range(int(count))]

    def send(connection):
        connection.sendall(data)
        connection.shutdown(socket.SHUT_WR)

    for connection in connections:
        threading.Thread(target=send, args=[connection]).start()
    print(sum(connection.makefile("rb").read() == data for connection in connections))


def interrupt():
    """Sends a byte of urgent data in the middle of a stream, and prints the echo."""
    with connect("direct", "site.test", 7000) as connection:
        connection.sendall(b"before")
        connection.send(b"!", socket.MSG_OOB)
        connection.sendall(b" after")
        connection.shutdown(socket.SHUT_WR)
        print(connection.makefile().read())


def misbehave():
    """Prints the proxy's answers to bad requests, and that a good one is served while slow ones wait."""
    slow = [to_proxy() for _ in range(50)]
    for connection in slow:
        connection.sendall(b"CONNECT site.test:")
    for request in [b"\x16\x03\x01\x02\x00", b"GET / HTTP/1.1\r\n\r\n", b"CONNECT site.test HTTP/1.1\r\n\r\n",
                    b"GET http://site.test/ HTTP/1.1\r\nA: " + b"a" * (1 << 20),
                    b"GET http://site.test/ HTTP/1.1\r\n\r\n"]:
        with to_proxy() as connection:
            connection.sendall(request)
            print(first_line(connection))
    for connection in slow[1:]:
        connection.close()
    slow[0].sendall(b"80 HTTP/1.1\r\n\r\n")
    print(first_line(slow[0]))


def garble():
    """Sends the box's resolver a query that is damaged in many ways."""
    query, chance = b"\0\1\1\0\0\1\0\0\0\0\0\0\4site\4test\0\0\1\0\1", random.Random(1)
    with socket.socket(type=socket.SOCK_DGRAM) as resolver:
        resolver.connect(("127.0.0.1", 53))
        for count in range(3000):
            damaged = bytearray(query + chance.randbytes(20))
            for _ in range(chance.randint(1, 3)):
                damaged[chance.randrange(len(query))] = chance.choice([0, 2, 0xC0, chance.randrange(256)])
            resolver.send(damaged[:chance.randint(1, len(damaged))])
            if count % 100 == 0:  # so as not to overflow its socket
                socket.gethostbyname("site.test")


def dawdle():
    with to_proxy() as connection:
        connection.sendall(b"GET http://site")
        print(first_line(connection))


def hold(host):
    """Prints "open", and then how the connection ended."""
    with connect("direct", host, 7000) as connection:
        connection.sendall(b"x")
        connection.recv(1)
        print("open", flush=True)
        try:
            print(connection.recv(1))
        except OSError as error:
            print(type(error).__name__)


def throughput(way, host, port):
    """Megabytes a second, for a download of 1 GB."""
    size, room = 1 << 30, bytearray(1 << 20)
    with connect(way, host, port) as connection:
        connection.settimeout(None)
        start, left = time.perf_counter(), size
        connection.sendall(b"%d\n" % size)
        while left:
            left -= connection.recv_into(room) or sys.exit("the download was cut short")
        print(round(size / 1e6 / (time.perf_counter() - start)))


def latency(way, host, port):
    """Median milliseconds to look up, connect, and get a byte echoed."""
    times = []
    for _ in range(500):
        start = time.perf_counter()
        with connect(way, host, port) as connection:
            connection.sendall(b"x")
            assert connection.recv(1) == b"x"
            times.append(time.perf_counter() - start)
    print(f"{statistics.median(times) * 1000:.3f}")


globals()[sys.argv[1]](*sys.argv[2:])
