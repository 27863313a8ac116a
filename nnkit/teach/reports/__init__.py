"""Views of the gradebook: tables, each student's feedback, and the class page."""
