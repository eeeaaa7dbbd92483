"""Simulated ground truth, which the agent reaches only through a rig."""
