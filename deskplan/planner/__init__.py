"""Task in; a validated plan, or the reason why there is none, out."""
