"""Wires a task, a rig, the executor and a grader together, for Python and the command line."""
