"""The maps, and what is painted on them."""
