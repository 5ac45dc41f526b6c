"""A module for each command. Its defaults and its help are in the conf/ file of the same name."""
