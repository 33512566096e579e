"""Follows docs/hosting.md, taking its configuration and its script from the page itself."""

import re
import shutil
import socket
import subprocess
from contextlib import suppress

import pytest
import requests

from tests.conftest import ROOT
from tests.samples import RIGHT
from tests.web.site.terms import LocalSite, links_in, serving, wait_until

pytestmark = pytest.mark.lengthy

MANUAL = (ROOT / "docs/hosting.md").read_text()
CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 "
    "-subj /CN=localhost "
    "-addext subjectAltName=DNS:localhost -keyout privkey.pem -out fullchain.pem"
)


def nginx_settings(folder, port, url):
    server = re.search(r"```nginx\n(.*?)```", MANUAL, re.S)[1]
    server = server.replace("/etc/letsencrypt/live/marks.example.edu", str(folder))
    server = server.replace("443", f"127.0.0.1:{port}").replace("marks.example.edu", "localhost")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    server = server.replace("http://127.0.0.1:8000", url)
    return (
        f"daemon off; master_process off; pid {folder}/pid; error_log {folder}/errors; events {{}} "
        f"http {{ access_log {folder}/log; {paths} {server} }}"
    )


@pytest.mark.tool("nginx")
@pytest.mark.tool("openssl")
def test_a_student_signs_in_and_hands_in_a_large_file_through_nginx(grader, here, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    public, browser = f"https://localhost:{port}", requests.Session()
    browser.trust_env, browser.verify = False, str(tmp_path / "fullchain.pem")
    subprocess.run(CERTIFICATE.split(), cwd=tmp_path, check=True, capture_output=True)
    link = links_in(grader("invite", "term.toml", "--url", public, cwd=here).stdout)["student-02"]

    def is_up():
        with suppress(requests.ConnectionError):
            return browser.get(public).status_code == 403

    with serving(here, "--url", public) as (_, url):
        (tmp_path / "nginx.conf").write_text(nginx_settings(tmp_path, port, url))
        with subprocess.Popen(["nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as nginx:
            try:
                wait_until(is_up, 30)
                home = browser.get(link)
                assert home.url == f"{public}/" and "Your assignments" in home.text
                assert [cookie.secure for cookie in browser.cookies] == [True]
                files = [("files", ("sums.py", RIGHT)), ("files", ("data.bin", bytes(3 << 20)))]
                for origin, status in ((f"http://localhost:{port}", 403), (public, 200)):
                    headers = {"Origin": origin}
                    sent = browser.post(f"{public}/a/sums/hand-in", files=files, headers=headers)
                    assert sent.status_code == status
                assert sent.url.startswith(f"{public}/a/sums/receipts/")
                assert browser.get(url, headers={"Host": "other.example"}).status_code == 403
            finally:
                nginx.terminate()
    assert link.rpartition("/")[2] not in (tmp_path / "log").read_text()


@pytest.mark.tool("sqlite3")
def test_a_backup_of_a_running_site_restores_marks_links_and_waiting_uploads(here, tmp_path):
    script = re.search(r"```sh\n(#!/bin/sh.*?)```", MANUAL, re.S)[1]
    with LocalSite(here) as site:
        site.give_full_marks("ta1", "student-01")
        receipt, link = site.upload("student-02", {"sums.py": RIGHT}), site.link("student-01")
        site.release()
        site.post("student-01", "/a/sums/regrades", part="style", text="Please look again")
        subprocess.run(["sh", "-c", script, "-", tmp_path / "a backup"], cwd=here, check=True)
    shutil.rmtree(here)
    with LocalSite((tmp_path / "a backup").rename(here)) as site:
        site.settle()
        assert "4 of 4 public cases pass" in site.read("student-02", receipt)
        assert site.browser("").get(link).status_code == 303
        report = site.read("", "/a/sums/report")
        assert "60 / 120" in report and "Please look again" in report
