"""Stands in front of the debugger, which is a third of a kernel's start-up. ipykernel does without it."""

raise ImportError("left out to save time")
