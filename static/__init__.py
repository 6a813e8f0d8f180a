"""The files that the page loads."""
