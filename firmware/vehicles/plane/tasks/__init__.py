"""The jobs of flying, such as a takeoff, a leg or a landing."""
