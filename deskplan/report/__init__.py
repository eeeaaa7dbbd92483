"""HTML pages made from journals and studies."""

PAGE = "report.html"
