"""registry.py TAR PORT: a registry that has one image, made of that archive, under every name."""
import gzip
import hashlib
import http.server
import json
import pathlib
import platform
import sys

PREFIX = "application/vnd.oci.image."
BLOBS = {}


def digest(data):
    return "sha256:" + hashlib.sha256(data).hexdigest()


def describe(kind, data):
    BLOBS[digest(data)] = data
    return {"mediaType": PREFIX + kind, "digest": digest(data), "size": len(data)}


def make_manifest(layer):
    config = {
        "architecture": {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()],
        "os": "linux",
        "config": {"Env": ["PATH=/bin"]},
        "rootfs": {"type": "layers", "diff_ids": [digest(layer)]},
    }
    return json.dumps({
        "schemaVersion": 2,
        "mediaType": PREFIX + "manifest.v1+json",
        "config": describe("config.v1+json", json.dumps(config).encode()),
        "layers": [describe("layer.v1.tar+gzip", gzip.compress(layer, 1))],
    }).encode()


class Registry(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        is_manifest = "/manifests/" in self.path
        body = MANIFEST if is_manifest else BLOBS.get(self.path.rsplit("/", 1)[-1], b"{}")
        self.send_response(200)
        self.send_header("Content-Type", PREFIX + "manifest.v1+json" if is_manifest else "application/octet-stream")
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)


MANIFEST = make_manifest(pathlib.Path(sys.argv[1]).read_bytes())
server = http.server.ThreadingHTTPServer(("", int(sys.argv[2])), Registry)
print("ready", flush=True)
server.serve_forever()
