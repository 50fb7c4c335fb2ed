"""Jobs with a house style that a function decides, and how much of each can be approved."""
