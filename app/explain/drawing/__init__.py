"""What the page needs to draw a layer as a graph: its gates and wires, and the numbers on them."""
