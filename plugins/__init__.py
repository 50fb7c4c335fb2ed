"""The built-in plugins. Each family registers itself as a third party would."""
