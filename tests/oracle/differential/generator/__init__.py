"""Builds a small project from a seed, by what Ansible allows and not by what lintrules follows.

Every name has one type, and every file and handler is there, so only a task of `risks.py` can
fail. It need not: Ansible alone says what happens. All actions run on the controller.
"""
