"""The Model Context Protocol, both ways: any server as a rig, and any rig as a server."""
