"""What the firmware can run on, each reached as a stream of bytes."""
