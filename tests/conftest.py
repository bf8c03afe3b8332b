import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of public registers, which is never part of the repository."""
    folder = os.environ.get("DUPPAY_REAL_DATA")
    if not folder:
        pytest.skip("DUPPAY_REAL_DATA is not set")
    return Path(folder)


@pytest.fixture
def team(db):
    from tests.team import Team

    return Team()


@pytest.fixture
def outsiders(db):
    """Another organisation, whose people must see nothing of the first."""
    from tests.team import Team

    return Team("harbour")
