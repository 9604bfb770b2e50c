"""Live links: the sockets and serial ports, and the loops that serve them."""
