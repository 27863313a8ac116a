"""All that only an instructor needs. Nothing outside this package imports it but `nnkit.cli`."""
