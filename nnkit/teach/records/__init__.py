"""What a course keeps: its records, their formats, and the migration from older ones."""
