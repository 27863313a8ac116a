"""`nnkit viva`: a few questions on paper about each student's own code, and a key that comes from running it.

In the instructor's process, `viva_command` finds the work, and `topics` makes small calls for it. In a worker,
`listing` cuts out the code to print, and `build_sheet` picks the questions. In the confined process, `sandbox_side`
runs the printed text under `tracing`, and the modules named `*_questions` offer what can be worked out by hand.
"""
