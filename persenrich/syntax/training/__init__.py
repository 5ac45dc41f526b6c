"""Training the built-in network, and measuring it."""
