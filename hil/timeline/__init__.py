"""The scripted operator: a scenario's steps, and what each does."""
