"""Verdicts from ground truth, statistics, baseline loops and studies."""
