"""The report: its figures, and their terminal, JSON, CSV and HTML forms."""
