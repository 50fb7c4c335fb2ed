"""Tables that are read off the run folders of shipped experiments."""
