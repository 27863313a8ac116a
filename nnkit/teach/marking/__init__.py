"""`nnkit mark`: pages on which written answers are marked one question at a time, and the way back for their marks."""
