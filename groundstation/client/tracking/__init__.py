"""Following every vehicle on a link or in a log, and deciding which may be commanded."""
