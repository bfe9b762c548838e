"""HTTP clients for the tests. They hold all that they get against docs/openapi.yaml."""

import http.client
import json
import socket
import threading
import urllib.parse

import jsonschema
import websockets.sync.client
import yaml
from conftest import PATIENCE, ROOT

SPEC = yaml.safe_load((ROOT / "docs" / "openapi.yaml").read_text())


def conform(value, schema):
    schema = {"$ref": f"#/components/schemas/{schema}"} if isinstance(schema, str) else schema
    jsonschema.Draft202012Validator(schema | {"components": SPEC["components"]}).validate(value)
    return value


def described_content(method, path, status):
    described = SPEC["paths"][path][method.lower()]["responses"][str(status)]
    if "$ref" in described:
        described = SPEC["components"]["responses"][described["$ref"].rpartition("/")[2]]
    return described["content"]


def jsonl(events):
    return "".join(json.dumps(event) + "\n" for event in events)


def connect(address):
    host, _, port = address.rpartition(":")
    return socket.create_connection((host, int(port)), PATIENCE)


class Web:
    """One connection to a process's HTTP address."""

    def __init__(self, address):
        self.connection = http.client.HTTPConnection(address, timeout=PATIENCE)

    def send(self, method, path, body=None, headers=None, **query):
        target = f"{path}?{urllib.parse.urlencode(query, doseq=True)}" if query else path
        self.connection.request(method, target, body.encode() if isinstance(body, str) else body, headers or {})

    def receive(self, method, path, status=200):
        """JSON as a value, a stream as it is, and all else as text."""
        self.response = self.connection.getresponse()
        assert status in (None, self.response.status), self.response.read()
        kind = self.response.headers.get_content_type()
        is_described = method.lower() in SPEC["paths"].get(path, ())
        schema = described_content(method, path, self.response.status)[kind]["schema"] if is_described else {}
        if kind == "text/event-stream":
            return Events(self.response)
        text = self.response.read().decode()
        return conform(json.loads(text), schema) if kind == "application/json" and text else text

    def call(self, method, path, body=None, status=200, **more):
        self.send(method, path, body, **more)
        return self.receive(method, path, status)

    def get(self, path, **more):
        return self.call("GET", path, **more)

    def publish(self, body, **more):
        return self.call("POST", "/v1/publish", body, **more)

    def subscribe(self, *filters, **more):
        return self.get("/v1/subscribe", filter=filters, **more)

    def metrics(self, **more):
        samples = (
            line.rpartition(" ") for line in self.get("/metrics", **more).splitlines() if not line.startswith("#")
        )
        return {name: float(value) for name, _, value in samples}


class Events:
    def __init__(self, response):
        self.response = response

    def __iter__(self):
        return (json.loads(line[5:]) for line in self.response if line.startswith(b"data:"))

    def next(self):
        return conform(next(iter(self)), "StreamItem")


class Socket:
    def __init__(self, address, origin=None, headers=None, **query):
        url = f"ws://{address}/v1/ws?{urllib.parse.urlencode(query)}"
        options = {"origin": origin, "proxy": None, "max_size": None, "ping_interval": None}
        self.link = websockets.sync.client.connect(url, legacy=True, additional_headers=headers, **options)
        self.items = []

    def send(self, op, **fields):
        self.link.send(json.dumps({"op": op} | fields))

    def receive(self):
        message = json.loads(self.link.recv(PATIENCE))
        return conform(message, "Reply" if "ok" in message else "StreamItem")

    def reply(self):
        """Keeps what comes before it in `items`."""
        while "ok" not in (message := self.receive()):
            self.items.append(message)
        return message

    def do(self, op, **fields):
        conform({"op": op} | fields, "Request")
        self.send(op, **fields)
        assert (reply := self.reply())["ok"], reply

    def refusal(self, op, **fields):
        self.send(op, **fields)
        return self.reply()["error"]

    def next(self):
        return self.items.pop(0) if self.items else self.receive()

    def close(self):
        """Reads on meanwhile, or unread replies would hold up the handshake."""
        reader = threading.Thread(target=list, args=[self.link])
        reader.start()
        self.link.close()
        reader.join()
