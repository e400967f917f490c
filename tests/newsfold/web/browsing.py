"""What a person does in a browser."""

PHONE = {"width": 360, "height": 740}
WRITE_TOKEN = "quill"


def visit(page, client, path):
    assert page.goto(str(client.base_url.join(path))).status == 200


def follow(page, link):
    with page.expect_navigation() as navigation:
        link.first.click()
    assert navigation.value.status == 200
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def texts(page, selector):
    return page.locator(selector).all_text_contents()
