"""The document, its limits, and the other formats that networks and data come and go in."""
