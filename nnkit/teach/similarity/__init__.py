"""Evidence of who did the work: what it shares with the published solutions, and with other students' work.

Nothing here runs a student's code, or has a say in a mark.
"""
