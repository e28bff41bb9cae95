"""Drills, hints, patches, the history and the `.nbkit` state directory."""
