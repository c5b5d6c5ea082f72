"""Benchmarks. Run each from the root of the checkout: python -m bench.NAME."""
