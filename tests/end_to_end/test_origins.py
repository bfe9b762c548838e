"""What pages of other origins can do, in headless Chromium."""

import http.server
import threading

import chromium
import pytest
from conftest import wait_for
from playwright.sync_api import expect
from web import Socket, Web


@pytest.fixture(scope="module")
def browser():
    with chromium.launch() as launched:
        yield launched


class BlankPage(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<!doctype html><body>")


@pytest.fixture(params=["127.0.0.1", "localhost"], ids=["same site", "another site"])
def stranger(request, browser):
    """A page of another origin."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), BlankPage) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page = chromium.new_page(browser)
        page.goto(f"http://{request.param}:{site.server_port}")
        yield page
        page.close()
        site.shutdown()


# Each way of publishing sends its name. Each ends once the server has answered.
PUBLISH = """async (hub) => {
  const url = `http://${hub}/v1/publish`;
  const post = (by, more) => fetch(url, { method: "POST", body: JSON.stringify({ by }), ...more }).catch(() => {});
  await post("fetch");
  await post("preflighted fetch", { headers: { "Content-Type": "application/json" } });
  await post("blind fetch", { mode: "no-cors" });
  await new Promise((done) => {
    const socket = new WebSocket(`ws://${hub}/v1/ws`);
    socket.onopen = () => socket.send(JSON.stringify({ op: "publish", event: { by: "WebSocket" } }));
    socket.onmessage = socket.onclose = done;
  });
  document.body.innerHTML = `<iframe name=answer></iframe>
    <form method=post enctype=text/plain target=answer action=${url}><input name='{"by":"form","rest":"' value='"}'>`;
}"""
WAYS_TO_PUBLISH = ["fetch", "preflighted fetch", "blind fetch", "WebSocket", "form"]

# Gives the ways that were let in. `heard` then gets the first event of each.
SUBSCRIBE = """async (hub) => {
  const url = `http://${hub}/v1/subscribe?filter=`;
  window.heard = {};
  const ways = {
    fetch: async (hear) => {
      const reader = (await fetch(url)).body.pipeThrough(new TextDecoderStream()).getReader();
      const read = () => reader.read().then(({ value }) => hear(value) || read());
      read();
    },
    EventSource: (hear) => new Promise((onopen, onerror) => {
      Object.assign(new EventSource(url), { onopen, onerror, onmessage: ({ data }) => hear(data) });
    }),
    WebSocket: (hear) => new Promise((active, onerror) => {
      const socket = new WebSocket(`ws://${hub}/v1/ws`);
      const onopen = () => socket.send(JSON.stringify({ op: "subscribe", id: 1, filter: "" }));
      Object.assign(socket, { onopen, onerror, onmessage: ({ data }) => active(hear(data)) });
    }),
  };
  const admitted = [];
  for (const [name, way] of Object.entries(ways)) {
    await way((text) => (heard[name] ||= text.includes("secret"))).then(() => admitted.push(name), () => {});
  }
  return admitted;
}"""
WAYS_TO_SUBSCRIBE = ["fetch", "EventSource", "WebSocket"]


def published_by(page, server):
    witness = Socket(server.http)
    witness.do("subscribe", id=1, filter="")
    page.evaluate(PUBLISH, server.http)
    with page.expect_response(lambda response: response.request.is_navigation_request()):
        page.evaluate("document.forms[0].submit()")
    Web(server.http).publish('{"by": null}')
    return list(iter(lambda: witness.next()["event"]["by"], None))


def test_a_page_of_another_origin_can_neither_publish_nor_subscribe(streamhub, stranger):
    server = streamhub.serve('http.allowed_origins = ["https://desk.example"]')
    assert stranger.evaluate(SUBSCRIBE, server.http) == []
    # These name no origin, and could hold a subscription though they cannot read it.
    stranger.evaluate(
        "(url) => fetch(url, {mode: 'no-cors'}).catch(() => {})", f"http://{server.http}/v1/subscribe?filter="
    )
    metrics = Web(server.http).metrics()
    assert metrics['streamhub_http_requests_total{route="/v1/subscribe",code="403"}'] == 3
    assert metrics["streamhub_subscriptions"] == 0
    assert published_by(stranger, server) == []


def test_a_page_of_an_allowed_origin_can_do_both(streamhub, stranger):
    server = streamhub.serve(f'http.allowed_origins = ["{stranger.evaluate("origin")}"]')
    assert stranger.evaluate(SUBSCRIBE, server.http) == WAYS_TO_SUBSCRIBE
    Web(server.http).publish('{"secret": 1}')
    wait_for(lambda: stranger.evaluate("heard") == dict.fromkeys(WAYS_TO_SUBSCRIBE, True))
    assert published_by(stranger, server) == WAYS_TO_PUBLISH


def test_another_page_cannot_frame_the_dashboard(streamhub, stranger):
    url = f"http://{streamhub.serve().http}/"
    with stranger.expect_console_message(lambda message: "frame-ancestors" in message.text):
        stranger.set_content(f'<iframe src="{url}"></iframe>')
    expect(stranger.frame_locator("iframe").locator("#health")).to_have_count(0)
