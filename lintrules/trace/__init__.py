"""What a walk leaves behind, as plain data."""
