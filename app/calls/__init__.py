"""Every call of the API, with no web framework: `table.respond` answers one wherever Python runs."""
