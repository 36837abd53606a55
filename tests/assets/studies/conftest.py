import json

import pytest


@pytest.fixture
def study(towerseg):
    """Runs `ablate` or `tune`, and gives its JSON output."""

    def call(*arguments, status=0):
        result = towerseg(*arguments, "--json")
        assert result.exit_code == status, result.output
        return json.loads(result.stdout)

    return call
