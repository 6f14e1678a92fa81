"""Generates projects from seeds, and compares the walk of each with a run of the real Ansible."""
