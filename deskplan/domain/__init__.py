"""Facts, goals and tasks, and the files that they are read from."""
