"""Turn a lecture into slides."""
