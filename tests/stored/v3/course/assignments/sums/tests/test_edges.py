import pytest
from sums import total


@pytest.mark.public
def test_nothing():
    assert total([]) == 0


def test_opposites():
    assert total([913, -913]) == 0
