"""What chooses the task: modes, the mission, commands and failsafes."""
