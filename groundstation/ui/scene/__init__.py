"""The world in perspective, and the views that show it."""
