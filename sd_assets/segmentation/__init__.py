"""From pixels and boxes to masks."""
