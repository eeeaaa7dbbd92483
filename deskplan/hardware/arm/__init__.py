"""The SO-101 arm: its skills are written once, over joints and cameras, real or simulated."""
