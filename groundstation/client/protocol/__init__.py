"""MAVLink frames, and what the messages of vehicles and of the rig carry."""
