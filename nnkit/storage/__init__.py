"""Write files safely. The library, the student's commands and the instructor's all write through it."""
