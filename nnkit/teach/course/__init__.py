"""Read a course's folder: its configuration, policy, adjustments, assignments and private exercises."""
