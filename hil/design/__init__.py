"""Works out an aircraft: its model from its dimensions, and its parameters from its model."""
