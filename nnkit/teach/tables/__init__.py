"""Read hand-typed and exported tables, numbers, dates and names."""
