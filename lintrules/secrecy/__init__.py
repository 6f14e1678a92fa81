"""What is a secret, and keeping it out of all that lintrules prints."""
