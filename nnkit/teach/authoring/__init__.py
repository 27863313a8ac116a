"""An instructor's own course: new and composed assignments, updates from nnkit, and next year's course."""
