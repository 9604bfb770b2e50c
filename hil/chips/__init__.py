"""Models of the chips that a wiring names, register by register, and the wires to them."""
