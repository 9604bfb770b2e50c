"""What a plane needs in the field, beyond its drivers. A board loads it only with a wiring."""
