"""Turn Markdown, formulas and pictures into a safe page that needs no network."""
