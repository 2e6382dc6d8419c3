"""The four forecasting networks: what they read, their layers, and their files of weights."""
