"""TLS between roles, and ZooKeeper's ACLs."""

import json
import os
import pathlib
import signal
import ssl
import subprocess

import pytest
from conftest import ANY_PORT, PATIENCE, QUICK, Stream, names, placement, wait_for
from pki import PASSWORD, Authority, doors, https, logs

import streamhub as sdk


@pytest.fixture
def pki(streamhub):
    return Authority(streamhub, "tls")


@pytest.fixture
def trusting(monkeypatch, pki):
    """Every client of the test trusts the authority."""
    monkeypatch.setenv("STREAMHUB_TLS_CA", str(pki.ca))


@pytest.mark.usefixtures("trusting")
def test_a_stream_outlives_a_move_and_the_death_of_a_worker_under_mutual_tls(streamhub, pki):
    cluster = streamhub.cluster(QUICK + pki.config, workers=2, dccps=2)
    stream = Stream(streamhub, *cluster.servers)
    target = "w1" if placement(streamhub.status(cluster))["m:0"] == "w2" else "w2"
    streamhub.ask(cluster, "slice", "move", "m:0", target, "--wait")
    assert placement(streamhub.status(cluster))["m:0"] == target
    os.kill(cluster.process(target)["pid"], signal.SIGKILL)
    wait_for(lambda: target not in placement(streamhub.status(cluster)).values())
    stream.verify()
    assert https(pki, cluster.process("m1")["http"]).get("/healthz")["status"] == "ok"


@pytest.mark.usefixtures("trusting")
def test_only_a_role_of_this_cluster_may_join(streamhub, pki):
    cluster = streamhub.cluster(QUICK + pki.config, workers=1)
    for name, flag in (("m1", "--listen"), ("w1", "--listen"), ("d1", "--peer-listen")):
        command = cluster.process(name)["command"]
        for client, alert in (("desk", "BAD_CERTIFICATE"), (None, "CERTIFICATE_REQUIRED")):
            with (
                pki.connect(command[command.index(flag) + 1], client) as link,
                pytest.raises(ssl.SSLError, match=alert),
            ):
                link.recv(1)

    def worker(name, config):
        flags = ("--listen", ANY_PORT, "--http", ANY_PORT, "--config", streamhub.file(f"{name}.toml", config))
        return streamhub.start("worker", "--zookeeper", cluster.zookeeper, "--name", name, *flags)

    client = worker("w2", doors(*pki.files("desk")).replace("[tls]", f'[tls.cluster]\nca = "{pki.ca}"'))
    assert (client.wait(), "is not a role's" in client.err.read_text()) == (2, True)
    logs(worker("w3", Authority(streamhub, "other").config), "the server's certificate is not trusted")
    worker("w4", "")
    for cause in ("is not a role's", "unknown ca", "does not speak TLS"):
        wait_for(lambda cause=cause: cause in (cluster.folder / "m1.log").read_text())
    streamhub.role("worker", cluster.zookeeper, "w5", QUICK + pki.config)
    wait_for(lambda: names(streamhub.status(cluster)) == ["w1", "w5"])


def test_roles_need_their_hosts_name_or_a_shared_one_and_may_leave_the_doors_plain(streamhub):
    pki = Authority(streamhub, "tls", "hub.example")
    config = QUICK + doors(*pki.files("server")).replace("[tls]", f'[tls.cluster]\nca = "{pki.ca}"')
    flags = ("--listen", ANY_PORT, "--http", ANY_PORT, "--config", streamhub.file("hub.toml", config))
    assert "tls.cluster.name" in streamhub.run("cluster", "up", "--dir", pki.folder, *flags, status=2).stderr

    cluster = streamhub.cluster(config + 'name = "hub.example"\n', workers=1)
    Stream(streamhub, cluster.address, cluster.address).verify()
    refused = streamhub.run("worker", "--zookeeper", cluster.zookeeper, "--name", "w2", *flags, status=2)
    assert "is not for 127.0.0.1" in refused.stderr


@pytest.mark.usefixtures("trusting")
def test_a_server_that_the_cluster_names_is_verified_too(streamhub, pki):
    cluster = streamhub.cluster(QUICK + pki.config, workers=1)
    certificate, key = pki.files("server")
    roles = f'[tls.cluster]\nca = "{pki.ca}"\ncertificate = "{certificate}"\nkey = "{key}"\n'
    other = Authority(streamhub, "other")
    flags = ("--listen", ANY_PORT, "--data", streamhub.folder / "d2")
    stranger = streamhub.role("dccp", cluster.zookeeper, "d2", QUICK + doors(*other.files("server")) + roles, *flags)
    cause = f"{stranger.address}: the server's certificate is not trusted"

    assert streamhub.subscribe(stranger, "--durable", "desk", "", *other.trust).stop() == 0
    assert cause in streamhub.ask(cluster, "sub", "--durable", "desk", status=1).stderr
    with pytest.raises(sdk.RefusedError, match=cause):
        sdk.Client(cluster.address, durable="desk")

    subscriber = streamhub.subscribe(cluster, "", "--timeout", 10 * PATIENCE)
    os.kill(cluster.process("d1")["pid"], signal.SIGTERM)
    assert (subscriber.wait(), cause in subscriber.err.read_text()) == (1, True)


def guarded(streamhub, name="hub", password=PASSWORD):
    streamhub.file(f"{name}.credential", f"hub:{password}\n")
    return QUICK + f'coordination.credential_file = "{name}.credential"\n'


@pytest.mark.usefixtures("trusting")
def test_the_local_provisioners_workers_join_with_tls_and_the_credential(streamhub, pki):
    cluster = streamhub.cluster(guarded(streamhub) + "elasticity.enabled = true\n" + pki.config, workers=0)
    Stream(streamhub, cluster.address, cluster.address).verify()
    assert names(streamhub.status(cluster))[0] == "auto-1"
    assert cluster.stop() == 0


def ask_zookeeper(cluster, *commands):
    """All that ZooKeeper's own client prints."""
    java = cluster.process("zookeeper")["command"]
    client = [java[0], "-cp", java[java.index("-cp") + 1], "org.apache.zookeeper.ZooKeeperMain"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": PATIENCE}
    lines = "".join(f"{command}\n" for command in (*commands, "quit"))
    return subprocess.run([*client, "-server", cluster.zookeeper], input=lines, check=False, **options).stdout


def assert_closed(cluster):
    login = f"addauth digest hub:{PASSWORD}"
    nodes = [line for line in ask_zookeeper(cluster, login, "ls -R /streamhub").splitlines() if line.startswith("/")]
    assert {"/streamhub", "/streamhub/plan", "/streamhub/leader", "/streamhub/members"} < set(nodes)
    shown = ask_zookeeper(cluster, login, *(f"getAcl {node}" for node in nodes))
    assert (shown.count("'digest,'hub:"), shown.count("'world")) == (len(nodes), 0)
    assert "Insufficient permission" in ask_zookeeper(cluster, "get /streamhub/plan")


def test_zookeeper_denies_a_process_without_the_credential(streamhub):
    cluster = streamhub.cluster(guarded(streamhub), workers=1)
    assert_closed(cluster)
    for config, cause in ((QUICK, "it needs a credential"), (guarded(streamhub, "wrong", "guess"), "will not do")):
        flags = ("--listen", ANY_PORT, "--http", ANY_PORT, "--config", streamhub.file("other.toml", config))
        for role in ("worker", "dccp", "manager"):
            said = streamhub.run(role, "--zookeeper", cluster.zookeeper, "--name", "x", *flags, status=2).stderr
            assert "ZooKeeper denies access to /streamhub" in said
            assert cause in said


def test_nodes_from_before_the_credential_are_closed(streamhub):
    assert streamhub.cluster(QUICK, workers=1).stop() == 0
    cluster = streamhub.cluster(guarded(streamhub), workers=1)
    Stream(streamhub, cluster.address, cluster.address).verify()
    assert_closed(cluster)


def test_the_credential_holds_in_a_new_session_and_below_somebody_elses_folder(streamhub):
    cluster = streamhub.cluster(guarded(streamhub), workers=1)
    ask_zookeeper(cluster, "create /all", "create /all/teams", "create /all/teams/a", "setAcl /all world:anyone:r")
    config = guarded(streamhub, "team", "another")
    manager = streamhub.role("manager", cluster.zookeeper, "m", config, "--root", "/all/teams/a")
    manager.child.send_signal(signal.SIGSTOP)

    def is_leading():
        return "leader" in ask_zookeeper(cluster, "addauth digest hub:another", "ls /all/teams/a")

    wait_for(lambda: not is_leading())
    manager.child.send_signal(signal.SIGCONT)
    manager.wait_until(is_leading)
    assert "Insufficient permission" in ask_zookeeper(cluster, "get /all/teams/a/leader")


@pytest.mark.usefixtures("trusting")
def test_secrets_are_in_no_log_metric_ready_file_or_process_title(streamhub, pki):
    made = streamhub.run("token", "new")
    token = made.stdout.strip()
    service = f'[services.desk]\n{made.stderr}subscribe = ["*"]\nadmin = true\n'
    cluster = streamhub.cluster(guarded(streamhub) + pki.config + service, workers=1)
    clients = [streamhub.subscribe(cluster, "", *flags) for flags in (("--token", token), (f"--token={token}",))]
    streamhub.ask(cluster, "pub", "{}", "--token", token, status=1)
    streamhub.ask(cluster, "pub", "{}", "--token", token + "x", status=1)

    pids = [client.child.pid for client in clients] + [one["pid"] for one in cluster.ready["processes"]]
    shown = [pathlib.Path(f"/proc/{pid}/cmdline").read_text() for pid in pids]
    assert all("--token" in title for title in shown[:2])
    shown += [path.read_text() for ending in ("log", "ready") for path in cluster.folder.glob(f"*.{ending}")]
    shown += [json.dumps(cluster.ready), cluster.err.read_text()]
    for name in ("m1", "w1", "d1"):
        web = https(pki, cluster.process(name)["http"])
        shown.append(web.get("/metrics", headers={"Authorization": f"Bearer {token}"}))
    for secret in (token, PASSWORD, pki.files("server")[1].read_text().splitlines()[1]):
        assert secret not in "".join(shown)
