"""The course beside its peers. Run with `python run.py benchmarks`."""
