"""What a module or a shell command does."""
