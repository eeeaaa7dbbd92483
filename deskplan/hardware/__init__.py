"""The boundary with the world: rigs, MCP, the safety gate and the arm."""
