"""The whole term: every assignment's marks side by side, their total, and what they say of the class."""
