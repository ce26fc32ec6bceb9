import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from prowess.engine import runners

pytest_plugins = ["tests.databases"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_earlier_work():
    """Replays are compiled once a process has done enough of them. No test should inherit that from the others."""
    runners._work_done.clear()


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data, which is kept beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the public data is not in ../shared")
    return folder
