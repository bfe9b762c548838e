"""Measures every figure of docs/benchmarks.md. Run it with ./dev bench."""
