"""The autograder that runs on Gradescope."""
