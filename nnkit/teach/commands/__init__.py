"""The instructor's commands that span several packages, each as a list of steps."""
