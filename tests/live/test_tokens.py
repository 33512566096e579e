"""Signing in, and where a token may go."""

import threading
from contextlib import closing

import keyring
import pytest
import requests
from keyring.backends import fail
from werkzeug.utils import redirect

from grader.errors import InputError
from grader.intake.live import connection
from grader.intake.live.addresses import parse_address, site_of
from grader.intake.live.destination import Unreachable
from grader.workflows.login import login
from grader.workflows.systems import open_source
from tests.live.canvas import CLIENT_ID, CLIENT_SECRET
from tests.live.file_keyring import FileKeyring
from tests.live.loopback import FAULTS, Loopback
from tests.live.moodle_site import PASSWORD
from tests.live.work import GOOD


@pytest.fixture
def empty_keyring(monkeypatch, tmp_path):
    monkeypatch.delenv("GRADER_TOKEN")
    monkeypatch.setenv("TEST_KEYRING", str(tmp_path / "keyring.json"))
    monkeypatch.setattr(keyring.core, "_keyring_backend", FileKeyring())


def hand_ins(lms):
    source = open_source(lms.address, None)
    source.listing(lambda *_: None)
    return source.hand_ins()


def test_moodle_takes_a_password_or_a_key_and_the_token_serves_that_site_alone(
    moodle, canvas, run, empty_keyring
):
    assert "grader login" in run("grade", moodle.address, expect=2)
    assert "Invalid login" in run("login", moodle.url, typed="teacher\nwrong\n", expect=2)
    assert "refuses the token" in run("login", moodle.url, typed="\nwrong\n", expect=2)
    run("login", moodle.url, typed="\nteacher-token\n")
    assert PASSWORD not in run("login", moodle.address, typed=f"teacher\n{PASSWORD}\n")
    assert hand_ins(moodle) == []
    assert "not signed in" in run("grade", canvas.address, expect=2)
    assert canvas.requests == []
    moodle.expire_tokens()
    assert "expired" in run("grade", moodle.address, expect=2)


def test_canvas_signs_in_by_oauth_and_renews_its_token(canvas, empty_keyring):
    def browse(url):
        threading.Thread(target=requests.get, args=[url], kwargs={"timeout": 20}).start()

    answers = iter([CLIENT_ID, CLIENT_SECRET])
    assert login(canvas.address, 0, lambda *_, **__: next(answers), browse) == canvas.url
    canvas.hand_in("student-01", GOOD)
    canvas.expire_tokens()
    assert len(hand_ins(canvas)) == 1


def test_with_no_keyring_no_password_is_asked_for(moodle, run, monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", fail.Keyring())
    assert "GRADER_TOKEN" in run("login", moodle.url, expect=2)
    assert moodle.requests == []


def test_a_students_token_is_refused_and_not_taken_for_an_empty_class(moodle, monkeypatch):
    monkeypatch.setenv("GRADER_TOKEN", "student-01-token")
    with pytest.raises(InputError, match="Sign in as a teacher"):
        hand_ins(moodle)


def test_no_token_follows_a_redirect_or_a_link_to_another_host(lms, monkeypatch):
    with closing(Loopback()) as other:
        lms.hand_in("student-01", GOOD)
        lms.links_to = lms.url = other.url  # Canvas's next page, and Moodle's files
        with pytest.raises((InputError, Unreachable), match="another host"):
            hand_ins(lms)[0].fetch().__enter__()
        monkeypatch.setattr(lms, "answer", lambda request: redirect(other.url + request.path, 307))
        with pytest.raises(InputError, match="redirect"):
            hand_ins(lms)
        assert other.requests == []


def test_a_call_is_tried_again_after_each_passing_fault(lms):
    lms.hand_in("student-01", GOOD)
    [hand_in] = hand_ins(lms)
    lms.next_faults.extend(FAULTS)
    with hand_in.fetch() as files, files.nodes[0].open() as file:
        assert file.read().decode() == GOOD["sums.py"]
    lms.next_faults.extend(FAULTS)
    assert len(hand_ins(lms)) == 1


def test_a_silent_server_times_out(moodle, monkeypatch):
    monkeypatch.setattr(connection, "SILENCE_SECONDS", 0.02)
    moodle.on_request = (silence := threading.Event()).wait
    with pytest.raises(Unreachable, match="did not answer"):
        hand_ins(moodle)
    silence.set()


def test_plain_http_is_only_for_loopback():
    with pytest.raises(InputError, match="https"):
        connection.require_private("http://lms.example.invalid")


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (
            "https://A.invalid/m/mod/assign/view.php?action=grading&id=12",
            "https://a.invalid/m/mod/assign/view.php?id=12",
        ),
        (
            "https://a.invalid/courses/1/assignments/2/?module_item_id=3#x",
            "https://a.invalid/courses/1/assignments/2",
        ),
    ],
)
def test_an_address_is_taken_as_the_browser_shows_it(given, kept):
    assert str(parse_address(given)) == kept
    assert site_of(given) == parse_address(given).site


@pytest.mark.parametrize(
    "address",
    [
        "https://a.invalid/course/view.php?id=2",
        "https://me:secret@a.invalid/courses/1/assignments/2",
        "https://[/mod/assign/view.php?id=1",
        "git+https://secret@a.invalid/lab-{username}",
        "git+https://a.invalid/lab",
        "git+--upload-pack={username}",
    ],
)
def test_a_wrong_address_is_refused_without_repeating_a_secret(address):
    with pytest.raises(InputError) as refused:
        parse_address(address)
    assert "secret" not in str(refused.value)
