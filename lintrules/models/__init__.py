"""Answers that rules share, each built from one trace."""
