"""The slips that students make. Each changes a value, a slope, a share or a gradient that the engine has found.

They are read off the nodes and the engine's tables, so whatever is typed has them. To add one, `yield` it in the file
of its family, and give its key a sentence in `static/locales/*/slips.json`. `operations.py` calls the families.
"""
