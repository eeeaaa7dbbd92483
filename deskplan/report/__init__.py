"""HTML pages made from journals and studies."""
