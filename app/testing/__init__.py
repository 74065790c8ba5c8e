"""Tests that a driver from another package can run on itself. They need pytest."""

import pytest

pytest.register_assert_rewrite("playtroupe.testing.conformance")

from playtroupe.testing.conformance import DriverConformance  # noqa: E402

__all__ = ["DriverConformance"]
