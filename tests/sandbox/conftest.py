from contextlib import closing

import pytest

from grader.sandbox.containers import DockerSandbox
from grader.sandbox.recipe import Recipe
from tests.samples import LIMITS


@pytest.fixture(scope="package")
def sandbox():
    with closing(DockerSandbox(Recipe(), LIMITS)) as opened:
        yield opened
