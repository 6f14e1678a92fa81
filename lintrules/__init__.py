"""A static linter that follows a whole Ansible run."""
