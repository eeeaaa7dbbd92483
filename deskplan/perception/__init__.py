"""Replies in, belief out: the evidence for each fact, with its source and age."""
