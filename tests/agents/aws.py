"""What api.py needs to stand in for Bedrock. The secret of the key ID is "secret-of-ID"."""
import base64
import hashlib
import hmac
import json
import re
import struct
import zlib
from urllib.parse import quote


def signer(method, path, headers, body):
    """The id of the key that has signed the request, and any session token; or None if the signature is wrong."""
    pattern = r"AWS4-HMAC-SHA256 Credential=(\w+)/(\d{8}/[\w-]+/bedrock/aws4_request), SignedHeaders=(\S+), Signature=(\w+)"
    key_id, scope, names, signature = re.fullmatch(pattern, headers["authorization"]).groups()
    lines = [f"{name}:{headers[name]}" for name in names.split(";")]
    canonical = "\n".join([method, quote(path), "", *lines, "", names, hashlib.sha256(body).hexdigest()])
    text = "\n".join(["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, hashlib.sha256(canonical.encode()).hexdigest()])
    key = f"AWS4secret-of-{key_id}".encode()
    for step in [*scope.split("/"), text]:
        key = hmac.digest(key, step.encode(), "sha256")
    found = [key_id, scope.split("/")[1], headers["x-amz-security-token"]]
    return " ".join(filter(None, found)) if key.hex() == signature else None


def frame(event):
    """One message of an event stream."""
    fields = {":event-type": "chunk", ":content-type": "application/json", ":message-type": "event"}
    head = b"".join(struct.pack(f">B{len(k)}sBH{len(v)}s", len(k), k.encode(), 7, len(v), v.encode()) for k, v in fields.items())
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    message = struct.pack(">II", len(head) + len(payload) + 16, len(head))
    message += struct.pack(">I", zlib.crc32(message)) + head + payload
    return message + struct.pack(">I", zlib.crc32(message))
