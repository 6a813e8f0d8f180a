"""The Jinja2 templates."""
