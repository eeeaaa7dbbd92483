"""The house: its file, its floor plan, its goals and its PDDL domain."""
