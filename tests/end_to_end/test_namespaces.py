"""A cluster whose hosts have addresses of their own, in network namespaces that reach only each other."""

import contextlib
import os
import socket
import subprocess

import pytest
from conftest import PATIENCE, PROGRAM, Stream, wait_for

HOSTS = ("control", "w1", "w2", "d1")
CLASS_PATH = os.environ.get("ZOOKEEPER_CLASSPATH", "/usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar")


def address(host):
    return f"10.77.0.{HOSTS.index(host) + 1}"


def namespace(host):
    return f"streamhub-{socket.gethostname()}-{os.getpid()}-{host}"


def inside(host):
    return ["ip", "netns", "exec", namespace(host)]


def ip(host, *words):
    subprocess.run(["ip", "-n", namespace(host), *words], check=True, timeout=PATIENCE)


@pytest.fixture
def network():
    with contextlib.ExitStack() as made:
        for host in ("switch", *HOSTS):
            if subprocess.run(["ip", "netns", "add", namespace(host)], check=False).returncode != 0:
                pytest.skip("making network namespaces needs root")
            made.callback(subprocess.run, ["ip", "netns", "delete", namespace(host)], check=True)
        ip("switch", "link", "add", "bridge0", "up", "type", "bridge")
        for host in HOSTS:
            ip("switch", "link", "add", f"to-{host}", "type", "veth", "peer", "eth0", "netns", namespace(host))
            ip("switch", "link", "set", f"to-{host}", "master", "bridge0", "up")
            ip(host, "address", "add", f"{address(host)}/24", "dev", "eth0")
            for device in ("eth0", "lo"):
                ip(host, "link", "set", device, "up")
        yield


@pytest.mark.usefixtures("network")
def test_slices_move_between_machines_and_links_resume_after_a_cut(streamhub):
    settings = f"dataDir={streamhub.folder}/zk\nclientPort=2181\nadmin.enableServer=false\ntickTime=500\n"
    server = ["-Xmx128m", "-cp", CLASS_PATH, "org.apache.zookeeper.server.ZooKeeperServerMain"]
    streamhub.start(*server, streamhub.file("zoo.cfg", settings), program=[*inside("control"), "java"])

    config = 'coordination.session_timeout = "2s"\n'
    for role, host, *flags in (
        ("manager", "control", "--workers", 2, "--listen", "0.0.0.0:7500"),
        ("worker", "w1", "--listen", "0.0.0.0:7500"),
        ("worker", "w2", "--listen", "0.0.0.0:0"),
        ("dccp", "d1", "--listen", "0.0.0.0:7400"),
    ):
        streamhub.program = [*inside(host), PROGRAM]
        reachable = ("--advertise", address(host), "--insecure")
        cluster = streamhub.role(role, f"{address('control')}:2181", host, config, *flags, *reachable)

    streamhub.program = [*inside("control"), PROGRAM]
    cluster.address = f"{address('d1')}:7400"
    stream = Stream(streamhub, cluster.address, cluster.address)
    for host in ("w1", "w2"):
        streamhub.ask(cluster, "slice", "move", "m:0", host, "--wait")

    # Only the two workers lose each other, so neither is taken for dead.
    ip("w1", "route", "add", "blackhole", address("w2"))
    wait_for(lambda: streamhub.status(cluster)["counters"]["link_resets"] >= 2)
    ip("w1", "route", "delete", "blackhole", address("w2"))
    streamhub.ask(cluster, "host", "drain", "w2", "--wait")
    stream.verify()
    assert streamhub.status(cluster)["hosts"][0]["address"] == f"{address('w1')}:7500"
