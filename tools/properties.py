"""The settings that every property-based test shares."""

from hypothesis import settings

quick_property = settings(max_examples=25, derandomize=True, database=None, deadline=None)
