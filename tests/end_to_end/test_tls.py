"""TLS at the doors, and the certificates for it."""

import asyncio
import contextlib
import json
import os
import signal
import socket
import ssl
import threading
import types

import pytest
import websockets.sync.client
from conftest import ANY_PORT, PATIENCE, numbers, wait_for
from pki import PASSWORD, Authority, doors, https, logs, openssl
from web import Web, connect, jsonl

import streamhub as sdk

SERVER = ("extendedKeyUsage=serverAuth", "subjectAltName=IP:127.0.0.1")
CLIENT = "extendedKeyUsage=clientAuth"


@pytest.fixture
def pki(streamhub):
    return Authority(streamhub, "tls")


@pytest.fixture
def server(streamhub, pki):
    return streamhub.serve(pki.config)


@pytest.fixture
def trusting(monkeypatch, pki):
    """Every client of the test trusts the authority."""
    monkeypatch.setenv("STREAMHUB_TLS_CA", str(pki.ca))


def at(address):
    return types.SimpleNamespace(address=address)


def read_to_end(link):
    return b"".join(iter(lambda: link.recv(65536), b""))


def refusals(streamhub, address, **files):
    """What the command and the Python client say. Neither may wait for its timeout."""
    flags = [word for name, path in files.items() for word in ("--" + name.replace("_", "-"), path)]
    said = streamhub.ask(at(address), "pub", "{}", "--timeout", 10 * PATIENCE, *flags, status=1).stderr
    with pytest.raises(sdk.RefusedError) as raised:
        sdk.Client(address, timeout=10 * PATIENCE, **files)
    return said, str(raised.value)


@contextlib.contextmanager
def impostor(certificate, key):
    """The address of a server that only shakes hands, with a certificate that the program would not start with."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)

    def shake_hands():
        with contextlib.suppress(OSError):
            while True:
                link, _ = listener.accept()
                with link, contextlib.suppress(OSError):
                    context.wrap_socket(link, server_side=True).close()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=shake_hands)
        thread.start()
        try:
            yield f"127.0.0.1:{listener.getsockname()[1]}"
        finally:
            listener.shutdown(socket.SHUT_RDWR)
            thread.join()


def test_certificates_are_strictly_valid_and_keys_private(streamhub):
    pki = Authority(streamhub, 'odd "folder"', "hub.example", "*.hub.example", "10.0.0.1")
    for name, purpose in (("server", "sslserver"), ("server", "sslclient"), ("desk", "sslclient")):
        assert "OK" in openssl("verify", "-x509_strict", "-purpose", purpose, "-CAfile", pki.ca, pki.files(name)[0])
    shown = openssl("x509", "-in", pki.files("server")[0], "-noout", "-ext", "subjectAltName")
    assert "URI:urn:streamhub:role, DNS:hub.example, DNS:*.hub.example, IP Address:10.0.0.1" in shown
    assert [key.stat().st_mode & 0o777 for key in pki.folder.glob("*.key")] == [0o600] * 3
    streamhub.run("config", "check", streamhub.file("hub.toml", pki.config))


def test_certificates_are_added_under_an_authority_but_never_overwritten(streamhub, pki):
    new = ("certificates", "new", "--dir", pki.folder)
    before = {path: path.read_bytes() for path in pki.folder.iterdir()}
    for flags, cause in (
        ((), "server.pem exists already"),
        (("--client", "feed", "--client", "desk"), "desk.pem exists already"),
        (("--client", "../feed"), "is no name"),
        (("--client", "ca"), "that of other files"),
        (("--host", "a,URI:b"), "is no host"),
        (("--host", "hub.example:7400"), "is no host"),
    ):
        assert cause in streamhub.run(*new, *flags, status=2).stderr
    assert {path: path.read_bytes() for path in pki.folder.iterdir()} == before
    assert streamhub.run(*new, "--client", "feed").stdout == ""
    assert "OK" in openssl("verify", "-CAfile", pki.ca, pki.files("feed")[0])


def test_a_mistake_in_the_configuration_stops_the_start(streamhub, pki):
    Authority(streamhub, "other")
    pki.issue("old", *SERVER, days=-1)
    pki.issue("door", *SERVER)
    pki.issue("half", SERVER[0], "subjectAltName=URI:urn:streamhub:role")
    openssl("pkey", "-in", pki.files("server")[1], "-aes128", "-passout", "pass:word", "-out", pki.folder / "shut.key")
    streamhub.file("bare.credential", PASSWORD)
    good, roles = doors("tls/server.pem", "tls/server.key"), 'cluster.ca = "tls/ca.pem"\n'
    for config, cause in (
        ("[tls]", "needs a certificate and its key"),
        ('tls.client_ca = "tls/ca.pem"', "needs a certificate and its key"),
        (good + 'clientca = "tls/ca.pem"', "did you mean client_ca?"),
        (good + 'client_ca = "none.pem"', "none.pem: No such file"),
        (good + 'client_ca = "tls/ca.key"', "cannot read PEM certificates"),
        (doors("tls/server.pem", "tls/desk.key"), "is not the key of"),
        (doors("tls/server.pem", "tls/shut.key"), "without a passphrase"),
        (doors(*pki.files("old")), "has expired"),
        (doors(*pki.files("desk")), "is not for a TLS server"),
        (good + "[tls.cluster]", "mutual TLS needs"),
        (good + 'cluster.ca = "other/ca.pem"', "unable to get local issuer"),
        (good + roles + 'cluster.name = "hub.example"', "is not for hub.example"),
        (doors(*pki.files("door")) + roles, "is not a role's"),
        (doors(*pki.files("half")) + roles, "is not good for a TLS client"),
        ('coordination.credential_file = "none"', "No such file"),
        ('coordination.credential_file = "bare.credential"', "USER:PASSWORD"),
    ):
        flags = ("--listen", ANY_PORT, "--http", ANY_PORT, "--config", streamhub.file("hub.toml", config))
        said = streamhub.run("serve", *flags, status=2).stderr
        assert cause in said
        assert PASSWORD not in said


def test_commands_take_flags_or_the_environment(streamhub, pki, server, monkeypatch):
    subscriber = streamhub.subscribe(server, "n > 0", "--count", 3, *pki.trust, *pki.flags("desk"))
    streamhub.publish(at(server.address.replace("127.0.0.1", "localhost")), [{"n": 0}, {"n": 1}], *pki.trust)
    streamhub.ask(server, "bench", "quotes", "--rate", 200, "--seconds", 0.5, "--channel", "other", *pki.trust)
    for flags, cause in (
        (("--tls-ca", ""), "need the name of a file"),
        (("--tls-ca", "none.pem"), "none.pem: No such file"),
        (pki.flags("desk")[:2], "go together"),
    ):
        assert cause in streamhub.ask(server, "pub", "{}", *flags, status=2).stderr
    assert "is not trusted" in streamhub.ask(server, "status", "--tls", status=1).stderr

    monkeypatch.setenv("SSL_CERT_FILE", str(pki.ca))  # the system's authorities
    monkeypatch.setenv("STREAMHUB_TLS", "1")
    streamhub.publish(server, [{"n": 2}])
    with sdk.Client(server.address) as client:
        client.publish({"n": 3})
    assert (subscriber.wait(), numbers(subscriber.lines())) == (0, [1, 2, 3])

    monkeypatch.setenv("STREAMHUB_TLS", "perhaps")
    streamhub.ask(server, "status", status=2)
    with pytest.raises(sdk.BadInputError, match="STREAMHUB_TLS"):
        sdk.Client(server.address)


def test_http_events_websocket_and_the_dashboard_are_served_over_tls(pki, server):
    logs(server, f"https://{server.http}/")
    assert "<html" in https(pki, server.http).get("/")
    events = https(pki, server.http, "desk").subscribe("n = 1")
    with websockets.sync.client.connect(f"wss://{server.http}/v1/ws", ssl=pki.context(), proxy=None) as link:
        link.send(json.dumps({"op": "subscribe", "id": "a", "filter": "n = 1"}))
        assert json.loads(link.recv(PATIENCE))["ok"]
        batch = [{"n": n, "text": "x" * 300_000} for n in range(10)]
        assert https(pki, server.http).publish(jsonl(batch)) == {"published": 10}
        assert json.loads(link.recv(PATIENCE))["event"] == events.next()["event"] == batch[1]


def test_a_response_that_ends_with_its_connection_ends_with_tls_too(pki, server):
    with pki.connect(server.http) as link:
        link.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        assert read_to_end(link).startswith(b"HTTP/1.1 200")


def test_a_plain_client_at_a_tls_door_is_told_so(streamhub, server):
    assert all("takes only TLS" in said for said in refusals(streamhub, server.address))
    assert "use https://" in Web(server.http).publish("{}", status=400)["error"]
    logs(server, "the client does not speak TLS")


def test_a_tls_client_at_a_plain_door_is_told_so(streamhub, pki):
    plain = streamhub.serve()
    for address in (plain.address, plain.http):
        assert all("the server does not speak TLS" in said for said in refusals(streamhub, address, tls_ca=pki.ca))


def test_a_server_under_another_authority_is_refused_and_no_other_is_tried(streamhub, pki, server):
    other = Authority(streamhub, "other")
    with impostor(*other.files("server")) as address:
        for said in refusals(streamhub, f"{address},{server.address}", tls_ca=pki.ca):
            assert "the server's certificate is not trusted: unable to get local issuer" in said


def test_a_server_with_another_name_is_refused(streamhub):
    pki = Authority(streamhub, "tls", "hub.example", "127.0.0.2")
    server = streamhub.serve(pki.config)
    for host in ("127.0.0.1", "localhost"):
        command, python = refusals(streamhub, server.address.replace("127.0.0.1", host), tls_ca=pki.ca)
        assert f"the server's certificate is not for {host}" in command
        assert f"not valid for '{host}'" in python


def test_an_expired_server_is_refused_and_so_is_a_client_that_poses_as_one(streamhub, pki):
    for files, causes in (
        (pki.issue("old", "subjectAltName=DNS:localhost", days=-1), ("has expired", "has expired")),
        (pki.issue("named", common_name="localhost"), ("is not for localhost", "not valid for 'localhost'")),
        (pki.issue("client", CLIENT, "subjectAltName=DNS:localhost"), ("purpose", "purpose")),
    ):
        with impostor(*files) as address:
            said = refusals(streamhub, address.replace("127.0.0.1", "localhost"), tls_ca=pki.ca)
        assert all(cause in text for cause, text in zip(causes, said, strict=True)), said


def test_a_bad_client_certificate_is_refused(streamhub, pki, server):
    certificate, key = Authority(streamhub, "other").files("desk")
    for said in refusals(streamhub, server.address, tls_ca=pki.ca, tls_cert=certificate, tls_key=key):
        assert "the server has refused this end's certificate" in said
    logs(server, "the client's certificate is not trusted: unable to get local issuer")

    certificate, key = pki.issue("old", CLIENT, days=-1)
    assert "has expired" in streamhub.ask(server, "status", *pki.trust, *pki.flags("old"), status=2).stderr
    with pytest.raises(sdk.RefusedError, match="certificate expired"):
        sdk.Client(server.address, tls_ca=pki.ca, tls_cert=certificate, tls_key=key)
    with pki.connect(server.http, "old") as link, pytest.raises(ssl.SSLError, match="CERTIFICATE_EXPIRED"):
        link.recv(1)


def test_a_stalled_handshake_is_ended(streamhub, pki):
    server = streamhub.serve('connections.handshake_timeout = "200ms"\n' + pki.config)
    for address in (server.address, server.http):
        with connect(address) as silent, connect(address) as stalled:
            stalled.sendall(b"\x16\x03\x01\x02\x00\x01")
            assert read_to_end(silent) == read_to_end(stalled) == b""
    logs(server, "no TLS handshake within 0.2 s")


@pytest.mark.usefixtures("trusting")
def test_handshakes_count_toward_the_limit_of_connections(streamhub, pki):
    server = streamhub.serve('limits.connections = 2\nconnections.handshake_timeout = "1h"\n' + pki.config)
    streamhub.subscribe(server, "")
    with connect(server.address) as stalled:
        assert "in the TLS handshake" in streamhub.ask(server, "status", status=1).stderr
        logs(server, "at the limit of 2 connections")
        stalled.shutdown(socket.SHUT_WR)
        assert read_to_end(stalled) == b""
    streamhub.subscribe(server, "")
    assert "(limits.connections)" in streamhub.ask(server, "status", status=1).stderr


@pytest.mark.usefixtures("trusting")
def test_a_suspended_reader_spills_and_a_blocking_one_holds_its_publisher_back(streamhub, pki):
    server = streamhub.serve('subscribers.memory = "256KiB"\nsubscribers.block_timeout = "1h"\n' + pki.config)
    events = [{"n": n, "text": os.urandom(n * 1499 % 400_000).hex()} for n in range(150)]
    readers = [streamhub.subscribe(server, "", "--count", 150, "--on-slow", how) for how in ("spill", "block")]
    for reader in readers:
        reader.child.send_signal(signal.SIGSTOP)
    with streamhub.file("events.jsonl", jsonl(events)).open() as source:
        publisher = streamhub.start("pub", "--server", server.address, stdin=source)
    wait_for(lambda: streamhub.status(server)["counters"]["batches_blocked"] > 0)
    assert publisher.child.poll() is None
    readers[1].child.send_signal(signal.SIGCONT)
    assert publisher.wait() == 0
    assert streamhub.status(server)["counters"]["spill_bytes"] > 0
    readers[0].child.send_signal(signal.SIGCONT)
    for reader in readers:
        assert reader.wait() == 0
        assert [line["event"] for line in reader.lines()] == events


def test_both_python_clients_move_more_than_their_buffers_hold(pki, server):
    certificate, key = pki.files("desk")
    files = {"tls_ca": pki.ca, "tls_cert": certificate, "tls_key": key}
    payloads = [os.urandom(500_000) for _ in range(100)]

    async def publish():
        async with sdk.AsyncClient(server.address, **files) as client:
            for payload in payloads:
                await client.publish({}, payload=payload)

    with sdk.Client(server.address, **files) as client:
        client.subscribe("")
        asyncio.run(publish())
        assert all(client.receive(PATIENCE).payload == payload for payload in payloads)


def test_the_python_client_takes_nothing_that_could_turn_verification_off(pki, server):
    for options in ({"tls": pki.context()}, {"tls_ca": ""}, {"tls_ca": False}, {"tls_cert": pki.files("desk")[0]}):
        with pytest.raises(sdk.BadInputError):
            sdk.Client(server.address, **options)
