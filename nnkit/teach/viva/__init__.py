"""`nnkit viva`: a few questions on paper about each student's own code, and a key that comes from running it.

In the instructor's process, `classroom` finds the work, and `inputs`, `calls` and `tested` make small calls for it.
In a worker, `listing` cuts out the code to print, and `sheet` picks the questions. In the confined process, `inside`
runs the printed text under `tracing`, and `asking` and `supposing` offer what a person could work out by hand.
"""
