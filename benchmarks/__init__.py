"""Measurements that are too slow for the tests. Run each as `python -m benchmarks.NAME`."""
