"""Turns the edits that rules offer into changes of text, and keeps those that work."""
