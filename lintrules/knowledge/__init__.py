"""Data about Ansible and the world: modules, results, facts, keywords, filters and services."""
