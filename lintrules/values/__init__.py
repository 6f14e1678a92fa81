"""Terms, shapes, guards and faults: what is known of a value, and for which runs."""
