"""Detect copying: find what a student's work shares with the solutions, and with other students' work.

Nothing here runs a student's code, or has a say in a mark.
"""
