"""Instruction in, goal out."""
