"""`grader invite`, the site's address, and the quick half of the check on who may use a route."""

from contextlib import closing

import pytest

from grader.errors import InputError
from grader.web.site.app import make_site
from grader.workflows.site.invitations import invite, origin_of, revoke
from grader.workflows.site.site import Site
from tests.web.site.terms import TERM
from tests.web.site.test_who_may import WHO_MAY


def test_every_route_has_a_row_in_the_table_of_who_may(tmp_path):
    (tmp_path / "term.toml").write_text(TERM)
    with closing(Site(tmp_path / "term.toml")) as site:
        assert make_site(site).view_functions.keys() == WHO_MAY.keys()


def test_an_address_is_spelt_as_a_browser_sends_it():
    assert origin_of(" HTTPS://Marks.Example.edu:443/") == "https://marks.example.edu"
    assert origin_of("http://[::1]:8000") == "http://[::1]:8000"
    for wrong in ("marks.example.edu", "https://example.edu/marks", "https://a:b", "ftp://a", ""):
        with pytest.raises(InputError, match="not an address"):
            origin_of(wrong)


@pytest.mark.lengthy
def test_invitations_are_for_everyone_or_for_those_who_lack_one(site):
    def invited(**options):
        return [(e.person, e.role) for e in invite(site.file, "http://localhost", **options)]

    invited()
    site.edit("roster.csv", (site.here / "roster.csv").read_text() + "student-05,Student 05,\n")
    revoke(site.file, ["ta1"])
    assert invited(only_new=True) == [("ta1", "marker"), ("student-05", "student")]
    assert invited(only=["teacher"]) == [("teacher", "instructor")]
    assert len(invited()) == 8
    with pytest.raises(InputError, match="nobody is neither"):
        invited(only=["nobody"])
    with pytest.raises(InputError, match="Nothing was revoked"):
        revoke(site.file, ["ta2", "nobody"])
    assert not invited(only_new=True)
