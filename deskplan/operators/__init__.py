"""What an operator means, the skill contract, plan validation and the causal graph."""
