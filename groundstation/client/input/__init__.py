"""Manual control without the devices: bindings, sticks, and what is sent for them."""
