"""A check of any text against its MR, learned from training pairs and from spoilt ones."""
