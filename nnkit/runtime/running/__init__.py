"""Run a worksheet in a confined process, and return its marks. A student's check and class grading both use it."""
