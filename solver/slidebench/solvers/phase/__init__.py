"""The three-phase method."""
