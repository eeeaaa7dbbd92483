"""What the agent makes of a house: its replies as facts, its goal as errands, and the report."""
