"""Precedence: which definition of a name each host sees, and the memo over it."""
