"""What scorers need: templates, pools of references, and subsets of a split."""
