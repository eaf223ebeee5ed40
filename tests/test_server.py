"""The server's guards, each tried on a server that the test itself starts on loopback."""

import http.client
import json
import re
import socket
from contextlib import suppress
from http.cookies import SimpleCookie
from urllib.parse import urlsplit

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from explorer.errors import InputError
from explorer.server import Access, serve
from tests.serving import running


def get(url, path="/", *, method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    connection.request(method, path, headers=headers)
    with connection.getresponse() as response:
        response.text = response.read().decode(errors="replace")
        cookies = SimpleCookie(
            "; ".join(one.split(";")[0] for one in response.headers.get_all("Set-Cookie", []))
        )
        response.cookies = {name: cookie.coded_value for name, cookie in cookies.items()}
        return response


def kernels():
    """The kernels of our servers that have a visitor. A spare one listens on no port yet."""
    found = set()
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "explorer.kernel" in child.cmdline() and child.net_connections():
                found.add(child)
    return found


@pytest.fixture(scope="module")
def folder(make_corpus):
    return make_corpus(["The ferry left at noon."]).index.folder


@pytest.fixture(scope="module")
def url(folder, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "voila.py").write_text("raise SystemExit('configuration was read from the current folder')")
    (home / "ipywidgets.py").write_text("raise SystemExit('a module was imported from the current folder')")
    (home / "kernels/python3").mkdir(parents=True)
    (home / "kernels/python3/kernel.json").write_text('{"argv": ["false"], "language": "python"}')
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        with running([folder], env={"JUPYTER_PATH": str(home), "EXPLORER_LIBRARY": str(home)}) as url:
            patch.undo()
            yield url


@pytest.fixture(scope="module")
def page(url):
    page = get(url, f"/?{urlsplit(url).query}")
    page.kernel = re.search(r'"kernelId": "([\w-]+)"', page.text)[1]
    page.cookie = "; ".join(f"{name}={value}" for name, value in page.cookies.items())
    return page


def test_the_page_runs_on_loopback_and_names_no_other_host(url, page):
    assert urlsplit(url).hostname == "127.0.0.1"
    assert "application/vnd.jupyter.widget-view+json" in page.text
    assert not re.findall(r'(?:src|href)="(?:https?:)?//', page.text)
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize("query", ["", "?token=", "?token=wrong", "?token=None"])
def test_without_the_token_no_kernel_starts(url, query):
    before, answer = kernels(), get(url, f"/{query}")
    assert (answer.status, kernels()) == (403, before)
    assert 'name="token"' in answer.text


def test_the_token_form_keeps_a_link_as_text(url):
    assert 'name="query" value="&quot;&gt;&lt;b&gt;"' in get(url, "/?query=%22%3E%3Cb%3E").text


def test_a_foreign_host_is_refused_even_with_the_token(url):
    assert get(url, f"/?{urlsplit(url).query}", Host="elsewhere.test").status == 403


@pytest.mark.parametrize(
    "path",
    [
        "/voila/files/explorer.ipynb",
        "/explorer.ipynb",
        "/voila/tree",
        "/api/kernels",
        "/api/contents",
        "/login",
    ],
)
def test_no_files_or_lists_are_served(url, page, path):
    assert get(url, path, Cookie=page.cookie).status == 404


def test_the_kernel_needs_a_login_and_our_origin_and_runs_no_code(url, page, tmp_path):
    address = f"ws://{urlsplit(url).netloc}/api/kernels/{page.kernel}/channels"
    login = {"Cookie": page.cookie}
    for headers in {}, {**login, "Origin": "http://elsewhere.test"}:
        with (
            pytest.raises(InvalidStatus, match="403"),
            connect(address, additional_headers=headers, proxy=None),
        ):
            pass
    with connect(address, additional_headers=login, proxy=None, max_size=None) as channel:
        code = {"code": f"open({str(tmp_path / 'ran')!r}, 'w')", "silent": False}
        for kind, content in ("execute_request", code), ("comm_info_request", {}):
            header = {"msg_id": kind, "msg_type": kind, "session": "s", "username": "", "version": "5.3"}
            message = {"header": header, "parent_header": {}, "metadata": {}, "content": content}
            channel.send(json.dumps({**message, "channel": "shell"}))
        while "comm_info_reply" not in str(channel.recv(timeout=60)):
            pass
    assert not (tmp_path / "ran").exists()


def test_a_page_can_stop_its_kernel(url, page):
    before = kernels()
    path = f"/voila/api/shutdown/{page.kernel}?_xsrf={page.cookies['_xsrf']}"
    assert get(url, path, method="POST").status == 403
    assert get(url, path, method="POST", Cookie=page.cookie).status == 204
    assert len(before - kernels()) == 1


def test_stopping_the_server_leaves_no_kernel_and_no_file(folder, tmp_path):
    before = kernels()
    with running([folder], env={"TMPDIR": str(tmp_path), "EXPLORER_TOKEN": "of my own"}) as url:
        assert get(url, "/?token=of+my+own").status == 200
        started = kernels() - before
    assert started
    assert not psutil.wait_procs(started, timeout=30)[1]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("host", "public_url", "shared"),
    [
        ("127.0.0.1", None, False),
        ("::1", None, False),
        ("0.0.0.0", None, True),
        ("127.0.0.1", "https://a.test", True),
    ],
)
def test_there_is_always_a_token_and_sharing_follows_the_address(monkeypatch, host, public_url, shared):
    monkeypatch.setenv("EXPLORER_TOKEN", "")
    access = Access(host, 8866, public_url)
    assert access.shared == shared
    assert len(access.token) == 48 and access.token != Access(host, 8866).token


def test_bad_settings_are_refused_before_serving(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="is in use"):
        serve([], port=taken.getsockname()[1], browser=False)
    with pytest.raises(InputError, match="missing.csv"):
        serve([str(tmp_path / "missing.csv")], port=0, browser=False)
    with pytest.raises(InputError, match="should look like"):
        serve([], public_url="example.org", browser=False)
