"""Read an LMS's download and roster, and fill in its gradebook. There is one module for each LMS."""
