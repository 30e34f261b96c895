"""Fixtures for the tests against real Hermes.

    cargo build && HERMES_BIN=/path/to/hermes pytest tests/hermes

Herma's executables come from $HERMA_BIN_DIR, by default target/debug. Starting Hermes takes
about ten seconds, so a test scripts many calls into one turn.
"""

import pytest
from harness import WIRINGS, Agent
from scripted_model import ScriptedModel


@pytest.fixture
def agent(tmp_path):
    """A throwaway Hermes without Herma; `agent.install(wiring)` adds it."""
    with ScriptedModel() as model:
        yield Agent(tmp_path.resolve() / "home", model)


@pytest.fixture(params=WIRINGS)
def wiring(request):
    """Runs the test once with the bridge and once with shell hooks."""
    return request.param
