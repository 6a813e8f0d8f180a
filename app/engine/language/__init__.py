"""The language of equations: from text, through syntax, to a graph whose shapes have been checked. Nothing is run."""
