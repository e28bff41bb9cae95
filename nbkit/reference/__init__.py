"""The reference solutions and the skeleton derived from them."""
