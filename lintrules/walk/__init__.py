"""From a playbook to its traces."""
