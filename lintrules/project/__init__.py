"""What is on disk: configuration, inventories, playbooks, roles and search paths."""
