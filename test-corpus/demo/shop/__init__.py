"""A small web shop, with faults to find."""
