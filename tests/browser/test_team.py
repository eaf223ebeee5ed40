import socket

from playwright.sync_api import expect

from tests.browser.screen import Screen
from tests.serving import running


def test_visitors_of_a_shared_server_keep_to_themselves(browser, make_corpus, tmp_path):
    folder = make_corpus(["The ferry left at noon.", "The ferry came back."]).index.folder
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    public = f"http://127.0.0.1:{port}/team/"
    options = [f"--port={port}", f"--public-url={public}"]
    with running([folder, *options], env={"EXPLORER_LIBRARY": str(tmp_path)}) as url:
        first = Screen(browser).visit(url)
        first.press("Word list")
        first.control("Word or name").fill("ferry")
        first.press("Hide")
        expect(first.control("Rules")).to_have_value("hide: ferry\n")
        first.press("+ Add yours")
        file = {"name": "Private.txt", "mimeType": "text/plain", "buffer": b"The barge sank."}
        first.page.locator(".ex-dropzone input").set_input_files(file)
        first.press("Import")
        first.press("Explore")
        first.page.wait_for_url("**corpus=yours*")
        first.page.reload()
        expect(first.settle().find(".ex-documents")).to_contain_text("The barge sank.")
        assert "token" not in first.page.url

        second = Screen(browser)
        second.page.goto(first.page.url)
        second.type("Token", url.partition("token=")[2])
        expect(second.find(".ex-problem")).to_contain_text("That corpus is not here")
        expect(second.control("Corpus")).not_to_contain_text("Private")
        second.control("Corpus").select_option(label=folder.name)
        second.press("Word list")
        expect(second.control("Rules")).to_have_value("")

        assert all(address.startswith((public, "blob:", "data:")) for address in first.requests)
        first.close()
        second.close()
    assert not list(tmp_path.iterdir())
    assert not (folder / "words.txt").exists()
