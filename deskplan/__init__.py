"""A robot task executive: plan with PDDL, check every step, say what broke, recover."""
