"""Estimates and forecasts of ovulation."""
