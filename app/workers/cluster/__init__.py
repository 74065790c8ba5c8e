"""Lanes on Dask workers. Nothing here is imported unless a run names a cluster."""
