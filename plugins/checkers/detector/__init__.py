"""The checker `detector`: a cross-encoder, tuned to tell training texts from re-stitched ones."""
