"""Files: written whole or not at all, and read without running any of their content."""
