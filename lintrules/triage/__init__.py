"""From the log of a failed run to the rules and findings that explain it."""
