"""Check that an assignment is sound, and pack what students get of it."""
