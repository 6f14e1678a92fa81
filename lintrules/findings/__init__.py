"""A finding, its grade, and the edits that mend it."""
