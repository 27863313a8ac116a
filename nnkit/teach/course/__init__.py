"""A course folder: its configuration, policy, assignments and private exercises."""
