"""How browsers get in: with a token, from another site, and through a real nginx."""

import re
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import httpx
import pytest
from brokers import certificate, free_port, listens, program, wait_for
from playwright.sync_api import expect
from psigene import Simulation, live
from psigene.live import Publication

TOKEN = "open+sesame"
BEARER = {"Authorization": f"Bearer {TOKEN}"}

NGINX = """
    daemon off; master_process off; pid nginx.pid; error_log stderr;
    events {{}}
    http {{
        access_log off;
        client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
        uwsgi_temp_path temp; scgi_temp_path temp;
        ssl_certificate {0}; ssl_certificate_key {1};
        server {{ listen 127.0.0.1:{port} {ssl}; location {path} {{ {rules} }} }}
    }}
"""


@dataclass
class Tank:
    level: float = 12.5


@pytest.fixture
def plant():
    sim = Simulation(speed=1)
    live.publish(
        sim.add(Tank(), "tank"), Publication("level", readable=True, shown=True)
    )
    sim.pause()
    return sim


@pytest.fixture
def page(browser):
    with browser.new_context(ignore_https_errors=True) as context:
        yield context.new_page()


@pytest.fixture
def proxied(plant, client_of, tmp_path):
    """Serves the plant behind nginx, and gives its public URL."""

    def start(scheme, path, rules):
        port = free_port()
        url = f"{scheme}://localhost:{port}{path}"
        upstream = client_of(plant, token=TOKEN, public_url=url).base_url
        rules = rules.replace("UPSTREAM", str(upstream).rstrip("/"))
        ssl = "ssl" if scheme == "https" else ""
        files = certificate(tmp_path)
        config = NGINX.format(*files, port=port, ssl=ssl, path=path, rules=rules)
        (tmp_path / "nginx.conf").write_text(config)
        command = [program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
        stack.callback(stack.enter_context(subprocess.Popen(command)).kill)
        wait_for(lambda: listens(port))
        return url

    with ExitStack() as stack:
        yield start


@contextmanager
def other_site(folder):
    """To a browser, localhost is another site than 127.0.0.1."""
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://localhost:{server.server_port}/"
        finally:
            server.shutdown()


def enter(page, token):
    page.get_by_label("Token").fill(token)
    page.get_by_role("button", name="Open").click()


def see(page, text):
    expect(page.get_by_text(text).first).to_be_visible(timeout=15_000)


def test_a_browser_is_asked_for_the_token(plant, client_of, page):
    url = client_of(plant, token=TOKEN).base_url
    assert page.goto(str(url.join("/api/points/tank.level"))).status == 401
    see(page, "needs a token")
    enter(page, "wrong")
    see(page, "That token is not right")
    enter(page, f" {TOKEN} ")
    see(page, "12.5")
    assert page.url == str(url.join("/"))


def test_another_site_can_link_here_but_not_act(plant, client_of, page, tmp_path):
    url = client_of(plant, token=TOKEN).base_url.join("/")
    (tmp_path / "index.html").write_text(
        f'<a href="{url}?token={TOKEN}">Look</a>'
        f'<form method="post" action="{url}api/resume"><button>Act</button></form>'
    )
    with other_site(tmp_path) as site:
        page.goto(site)
        page.get_by_text("Look").click()
        see(page, "12.5")
        assert page.url == str(url)
        page.goto(site)
        page.get_by_text("Act").click()
        see(page, "is another site's")
    assert plant.paused


@pytest.mark.parametrize(
    ("scheme", "path", "rules"),
    [
        ("https", "/sim/", "proxy_pass UPSTREAM/;"),
        ("http", "/a/b/", "proxy_pass UPSTREAM; proxy_set_header Host $host;"),
    ],
    ids=["path stripped", "path and host passed on"],
)
def test_the_page_works_behind_nginx(plant, proxied, page, scheme, path, rules):
    url = proxied(scheme, path, rules)
    page.goto(url)
    enter(page, TOKEN)
    see(page, "12.5")
    assert page.url == url
    # Only an unbuffered stream brings this change.
    plant.post(lambda: setattr(plant["tank"], "level", 77.5))
    see(page, "77.5")
    page.get_by_role("button", name="Resume").click()
    wait_for(lambda: not plant.paused)
    [cookie] = page.context.cookies()
    assert (cookie["path"] + "/", cookie["secure"]) == (path, scheme == "https")
    viewer = page.request.get(f"{url}docs").text()
    schema = httpx.URL(f"{url}docs").join(re.search("url: '(.*)'", viewer)[1])
    assert page.request.get(str(schema)).json()["servers"] == [{"url": url[:-1]}]


def test_only_the_public_origin_is_let_in(plant, client_of):
    url = "HTTPS://Sim.Example:8443/api"
    client = client_of(plant, token=TOKEN, public_url=url)

    def status(host, origin):
        headers = BEARER | {"Host": host, "Origin": origin}
        return client.get("/api/status", headers=headers).status_code

    for host in ("127.0.0.1", "sim.example", "sim.example:8443"):
        assert status(host, "https://sim.example:8443") == 200
        assert status(host, "https://sim.example") == 403
        assert status(host, "http://sim.example:8443") == 403
    assert status("other.example", "https://sim.example:8443") == 403
    assert status("localhost:1", "http://localhost:1") == 200


def test_a_refusal_tells_of_the_option(plant, client_of, caplog):
    client = client_of(plant)
    for header in ({"Origin": "https://sim.example"}, {"Host": "sim.example"}):
        detail = client.get("/api/status", headers=header).json()["detail"]
        assert "sim.example" in detail and "--public-url" in detail
    assert caplog.text.count("--public-url") == 1


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--public-url https://sim.example/", "--public-url needs --serve"),
        ("--serve 0 --public-url https://sim.example/", "needs a token"),
        ("--serve 0 --token t --public-url sim.example", "looks like https://"),
        ("--serve 0 --token t --public-url http://sim.example:x", "malformed"),
        ("--serve 0 --token t --public-url http://sim.example/?a", "no user, query"),
        ("--serve 0 --token t --public-url http://sïm.example", "ASCII host name"),
    ],
)
def test_a_public_url_is_checked(folder, monkeypatch, options, reason):
    monkeypatch.delenv("PSIGENE_TOKEN", raising=False)
    folder.write("empty.py", "def build(sim): pass")
    outcome = folder.psigene("run", "empty.py", "--until=0.01s", *options.split())
    assert outcome.status == 1 and reason in outcome.err


def test_the_public_url_is_printed_as_browsers_spell_it(folder):
    folder.write("empty.py", "def build(sim): pass")
    options = ["--serve=0", "--token=t", "--public-url=https://Sim.Example:443/a b"]
    outcome = folder.psigene("run", "empty.py", "--until=0.01s", *options)
    assert outcome.out.splitlines()[1] == "browsers open https://sim.example/a%20b/"
