"""Plug-ins, built as their authors would: outside the tree, with nothing of StreamHub but one header."""

import json
import shutil
import subprocess

import pytest
from conftest import PATIENCE, ROOT, wait_for

FILTER_HEADER = ROOT / "libfilter/plugin/streamhub_filter.h"
CLUSTER_HEADER = ROOT / "libcluster/plugin/streamhub_cluster.h"
STRICT = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]

LAST_PARTITION = """
#include "streamhub_cluster.h"
static uint32_t last;
static const char* create(void** state, uint32_t partitions) {
  last = partitions - 1;
  return partitions < 2 ? "needs two partitions" : NULL;
}
static void destroy(void* state) {}
static uint32_t prefer(void* state, uint64_t id, const char* filter, size_t size, const uint64_t* sizes) {
  return last;
}
static void snapshot(const void* state, void (*write)(void*, const void*, size_t), void* sink) {}
static const char* restore(void* state, const char* bytes, size_t size) { return NULL; }
const streamhub_cluster_plugin* streamhub_cluster_entry(void) {
  static const streamhub_cluster_plugin plugin = {
      STREAMHUB_CLUSTER_VERSION, sizeof plugin, "last", create, destroy, prefer, snapshot, restore};
  return &plugin;
}
"""


def table(kind, fields):
    return f"""
    #include "streamhub_{kind}.h"
    const streamhub_{kind}_plugin* streamhub_{kind}_entry(void) {{
      static const streamhub_{kind}_plugin plugin = {{{fields}}};
      return &plugin;
    }}"""


def run(*command):
    subprocess.run(command, check=True, timeout=PATIENCE)


def build(streamhub, source):
    for header in (FILTER_HEADER, CLUSTER_HEADER):
        shutil.copy(header, streamhub.folder)
    run("cc", "-shared", "-fPIC", "-o", streamhub.folder / "plugin.so", streamhub.file("plugin.c", source))


def refusal_at_start(streamhub, config):
    flags = ("--listen", "127.0.0.1:0", "--config", streamhub.file("hub.toml", config))
    return streamhub.run("serve", *flags, status=2).stderr


@pytest.fixture(scope="module")
def nearby(tmp_path_factory):
    folder = shutil.copytree(ROOT / "docs/examples/nearby", tmp_path_factory.mktemp("outside") / "nearby")
    shutil.copy(FILTER_HEADER, folder)
    run("cmake", "-S", folder, "-B", folder / "build", f"-DCMAKE_C_FLAGS={' '.join(STRICT)}")
    run("cmake", "--build", folder / "build")
    return folder / "build/nearby.so"


@pytest.mark.parametrize("header", [FILTER_HEADER, CLUSTER_HEADER], ids=lambda header: header.name)
def test_a_header_stands_alone_in_strict_c(header, tmp_path):
    run("cc", *STRICT, "-fsyntax-only", "-x", "c", shutil.copy(header, tmp_path))


def test_a_plugin_serves_its_channel_beside_two_built_in_libraries(streamhub, nearby):
    shutil.copy(nearby, streamhub.folder)  # beside the configuration, which is not in the server's working folder
    server = streamhub.serve("""
        channels.places = { library = "./nearby.so", clustering = "kmeans" }
        channels.also = { library = "nearby.so" }
        channels.counted = { library = "counting", clustering = "esp" }
    """)
    filters = {"places": ("0 0 5", "10 0 6"), "counted": ("x < 5", "x > 4"), "default": ("y = 4", "y < 1")}
    subscribers = {
        name: streamhub.subscribe(server, "--channel", name, "--count", 3, *filters[name]) for name in filters
    }
    events = [{"x": 3, "y": 4}, {"z": 1}, {"x": 4.5, "y": 0}, {"x": 12, "y": 0}]
    for name in filters:
        streamhub.publish(server, events, "--channel", name)
    assert [subscriber.wait() for subscriber in subscribers.values()] == [0, 0, 0]
    assert {name: [line["matched"] for line in subscribers[name].lines()] for name in filters} == {
        "places": [["1"], ["1", "2"], ["2"]],
        "counted": [["1"], ["1", "2"], ["2"]],
        "default": [["1"], ["2"], ["2"]],
    }
    libraries = {one["library"] for one in streamhub.status(server)["slices"] if one["operator"] == "m"}
    assert libraries == {"index", "counting", str((streamhub.folder / "nearby.so").resolve())}


def test_the_subscriber_reads_why_a_plugin_refused_its_filter(streamhub, nearby):
    server = streamhub.serve(f'channels.default.library = "{nearby}"')
    assert "expected X Y RADIUS" in streamhub.run("sub", "--server", server.address, "x > 1", status=2).stderr


def test_match_takes_a_path_from_the_working_folder(streamhub, nearby, monkeypatch):
    monkeypatch.chdir(nearby.parent)
    filters = streamhub.file("circles.jsonl", '{"id": "home", "filter": "0 0 5"}\n')
    flags = ("--library", "nearby.so", "--subscriptions", filters, "--publications", "-")
    result = streamhub.run("match", *flags, stdin='{"x": 3, "y": 4}\n{"x": 4, "y": 4}\n')
    assert [json.loads(line) for line in result.stdout.splitlines()] == [["home"], []]


def test_a_clustering_plugin_chooses_the_partition(streamhub):
    build(streamhub, LAST_PARTITION)
    server = streamhub.serve('slices.m = 3\nchannels.default.clustering = "./plugin.so"')
    subscriber = streamhub.subscribe(server, "--count", 1, *(f"n = {n}" for n in range(10)))
    slices = streamhub.status(server)["slices"]
    assert [one["id"] for one in slices if one["operator"] == "m" and one["batches_in"]] == ["m:2"]
    streamhub.publish(server, [{"n": 4}])
    assert subscriber.wait() == 0
    assert subscriber.lines() == [{"matched": ["5"], "event": {"n": 4}}]


def test_a_clustering_plugin_may_refuse_the_number_of_partitions(streamhub):
    build(streamhub, LAST_PARTITION)
    config = 'slices.m = 1\nchannels.default.clustering = "./plugin.so"'
    assert "needs two partitions" in refusal_at_start(streamhub, config)


MISMATCHES = {
    "no entry": ("library", "int unrelated;", "exports no streamhub_filter_entry"),
    "no table": ("library", "void* streamhub_filter_entry(void) { return 0; }", "returned NULL"),
    "unresolved": ("library", "void gone(void); void use(void) { gone(); }", "undefined symbol: gone"),
    "newer filter": ("library", table("filter", "2, sizeof plugin"), "version 2 of the filtering interface"),
    "newer clustering": ("clustering", table("cluster", "7, sizeof plugin"), "version 7 of the clustering interface"),
    "short table": ("library", table("filter", "1, 8"), "a size of 8 bytes"),
    "filter gap": ("library", table("filter", '1, sizeof plugin, "name"'), "has no `create`"),
    "clustering gap": ("clustering", table("cluster", "1, sizeof plugin"), "has no `name`"),
    "clustering as filter": ("library", LAST_PARTITION, "this is a clustering plug-in, and a filtering one"),
    "filter as clustering": ("clustering", table("filter", "1, 8"), "this is a filtering plug-in, and a clustering"),
}


@pytest.mark.parametrize(("key", "source", "reason"), MISMATCHES.values(), ids=MISMATCHES)
def test_a_mismatched_plugin_stops_the_server_at_start(streamhub, key, source, reason):
    build(streamhub, source)
    refusal = refusal_at_start(streamhub, f'[channels.a]\n{key} = "./plugin.so"')
    assert f"hub.toml:2: 'channels.a.{key}'" in refusal
    assert "plugin.so: " in refusal
    assert reason in refusal


@pytest.mark.parametrize("key", ["library", "clustering"])
def test_a_file_that_is_missing_or_no_shared_object_stops_the_server_at_start(streamhub, key):
    config = f'channels.a.{key} = "./plugin.so"'
    assert "No such file" in refusal_at_start(streamhub, config)
    streamhub.file("plugin.so", "text " * 100)
    assert "cannot load the plug-in: invalid ELF header" in refusal_at_start(streamhub, config)


def test_a_plugin_that_is_cut_short_stops_the_server_at_start(streamhub, nearby):
    streamhub.file("plugin.so", nearby.read_bytes()[:3000])
    assert "the file is cut short" in refusal_at_start(streamhub, 'channels.a.library = "./plugin.so"')


FICKLE = """
#include "streamhub_filter.h"
static int creates, puts;
static const char* create(void** state) { return __sync_add_and_fetch(&creates, 1) == %d ? "no room" : 0; }
static const char* put(void* state, uint64_t id, streamhub_bytes filter) {
  return __sync_add_and_fetch(&puts, 1) == %d ? "out of memory" : 0;
}
static void nothing() {}
""" + table("filter", '1, sizeof plugin, "fickle", create, nothing, put, nothing, nothing, nothing, (void*)nothing')


@pytest.mark.parametrize("failing_put", [1, 2])
def test_a_filter_that_only_one_replica_takes_is_refused_and_removed(streamhub, failing_put):
    build(streamhub, FICKLE % (0, failing_put))
    server = streamhub.serve('slices = {m = 1, m_replicas = 2}\nchannels.default.library = "./plugin.so"')
    assert "only some replicas" in streamhub.run("sub", "--server", server.address, "all", status=1).stderr
    wait_for(lambda: not any(piece.get("subscriptions") for piece in streamhub.status(server)["slices"]))


def test_a_plugin_that_cannot_make_a_state_later_refuses_that_subscription_only(streamhub):
    build(streamhub, FICKLE % (2, 0))
    server = streamhub.serve('channels.default.library = "./plugin.so"')
    assert "no room" in streamhub.run("sub", "--server", server.address, "all", status=1).stderr
    streamhub.subscribe(server, "all")
