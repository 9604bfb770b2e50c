"""All that the ground station knows and does, with no Qt. `docs/architecture.md` has its layers."""
