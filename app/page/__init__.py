"""The page as a browser gets it, whether from the server, a notebook or the static site."""
