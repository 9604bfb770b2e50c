"""Setting up a wired board: the steps of the Setup page, and their mathematics."""
