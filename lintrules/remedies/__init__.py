"""Proposes the edits that mend a finding, where only one is right."""
