"""A term with a site. One upload has been marked once, and the term is copied for each test."""

import shutil

import pytest

from tests.samples import SKIPS_FIRST
from tests.web.site.terms import LocalSite, write_term


@pytest.fixture(scope="package")
def begun_once(tmp_path_factory):
    here = write_term(tmp_path_factory.mktemp("term"))
    with LocalSite(here) as site:
        site.upload("student-01", {"sums.py": SKIPS_FIRST, "answers.md": "It is linear."})
        site.settle()
    return here


@pytest.fixture
def here(begun_once, tmp_path):
    return shutil.copytree(begun_once, tmp_path / "here")


@pytest.fixture
def site(here):
    with LocalSite(here) as site:
        yield site
