"""Runs the provider in scratch servers: the demo, the benchmark and the tests."""
