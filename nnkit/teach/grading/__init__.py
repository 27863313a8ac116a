"""From a class's hand-ins to nbgrader's gradebook."""
