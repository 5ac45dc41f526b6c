"""What tags and parses: the built-in network, and Stanza."""
