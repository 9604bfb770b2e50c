"""What a decoder keeps between two looks at the receiver's bytes: the places in its array."""

STREAK = 0  # good frames in a row, until the next would be believed
FRAME = 1  # where the channels of the newest believed frame begin
FAILSAFE = 2  # the receiver has said that it does not hear the transmitter

BELIEVED = 3
