import pytest

from deskplan.planner import whole


@pytest.fixture
def no_downward(monkeypatch):
    """As if the extra were not installed."""
    monkeypatch.setattr(whole, "has_downward", lambda: False)
