"""Read a worksheet, match it to its original, and merge the two. Nothing here runs a student's code."""
