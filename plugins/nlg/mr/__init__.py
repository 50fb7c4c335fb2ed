"""Meaning representations and their syntaxes."""
