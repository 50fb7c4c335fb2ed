"""The teacher `page`: a person answers in the browser."""
