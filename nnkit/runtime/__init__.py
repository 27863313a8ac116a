"""Read, merge and run one worksheet, confined. A student's check and the grader both use it."""
