"""The loop, its monitors, attribution, the recovery ladder and the journal."""
