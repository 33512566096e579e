"""The page lets nobody else in, and what students wrote stays text."""

import re

import pytest

from grader.web.one_marker import make_app
from grader.workflows.review.desk import handle_of
from tests.web.conftest import SCRIPT


def test_every_address_needs_the_cookie_that_the_token_gives(ana):
    app = make_app(ana.desk, "secret")
    client = app.test_client()
    for rule in app.url_map.iter_rules():
        if rule.endpoint.startswith("assets."):
            continue
        address = re.sub("<[^>]*>", handle_of("a"), rule.rule)
        method = "POST" if "POST" in rule.methods else "GET"
        response = client.open(address, method=method, headers={"Origin": "http://localhost"})
        assert response.status_code == 403, address
    assert client.get("/?token=sécret").status_code == 403
    cookie = client.get("/?token=secret").headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie and "secret" not in cookie
    policy = client.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "null"},
        {"Origin": "http://localhost:9"},
        {"Origin": "http://localhost.example", "Host": "localhost.example"},
    ],
)
def test_a_form_from_another_origin_or_for_another_host_decides_nothing(ana, out, headers):
    fields = {"code": ana.desk.rows["a"].submission_code, "part": "style"}
    response = ana.client.post(f"/s/{handle_of('a')}/full", data=fields, headers=headers)
    assert response.status_code == 403
    assert not list(out.glob("decisions/*.jsonl"))


def test_the_token_does_not_open_the_page_under_another_host(ana):
    assert ana.client.get("/?token=secret", headers={"Host": "a.example"}).status_code == 403


def test_code_write_ups_notebooks_and_comments_stay_text(ana, out):
    ana.comment("c", SCRIPT, line=1)
    (key,) = ana.desk.clusters.members
    report = (out / "reports/c.html").read_text()
    for page in (ana.page("c"), ana.page("d"), ana.get(f"/clusters/{key}"), report):
        assert "&lt;script&gt;" in page and "<script>" not in page
    assert "an output" in ana.page("d") and "data:image" not in ana.page("d")


def test_only_a_real_pdf_or_bitmap_is_served_to_be_shown(ana):
    def served(student):
        addresses = set(re.findall(r'href="(/s/\w+/file/\w+)"', ana.page(student)))
        headers = [ana.client.get(address).headers for address in addresses]
        return [(h["Content-Type"], h["Content-Disposition"].split(";")[0]) for h in headers]

    assert served("b") == [("application/pdf", "inline")]
    assert served("c") == [("application/octet-stream", "attachment")] * 2


def test_hidden_names_are_nowhere_on_the_page(ana):
    ana.desk.rows["a"] = ana.desk.rows["a"].model_copy(update={"name": "Student Name"})
    assert "Student Name" in ana.page("a") and "Student Name" in ana.get("/")
    ana.post("/names", here="/")
    assert "Student Name" not in ana.page("a") + ana.get("/")
