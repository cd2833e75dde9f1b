"""Trains the models. `models/README.md` says how to run it."""
