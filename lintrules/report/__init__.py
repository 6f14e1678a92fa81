"""Suppression, baselines, fixes and the output formats."""
