"""Walks a playbook into a trace of steps."""
