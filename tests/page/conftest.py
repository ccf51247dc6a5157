import pytest
from driver import Editor, Server, launch_chromium
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def portrait_file(portrait, tmp_path_factory):
    path = tmp_path_factory.mktemp("photo") / "portrait.png"
    portrait.save(path)
    return path


@pytest.fixture
def visit(browser, server):
    """Opens the page in a new profile. Afterwards, no script may have failed or called out."""
    editors = []

    def new(address=server.address, **options):
        context = browser.new_context(viewport={"width": 1280, "height": 800}, **options)
        editors.append(Editor(context.new_page(), address))
        return editors[-1]

    yield new
    for editor in editors:
        editor.page.context.close()
        assert editor.problems == []


@pytest.fixture
def editor(visit, portrait_file):
    editor = visit()
    editor.open(portrait_file)
    return editor
