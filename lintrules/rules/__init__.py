"""One file for each rule: each reads the trace and yields findings."""
