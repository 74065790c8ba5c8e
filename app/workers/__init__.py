"""The processes that hold drivers, on this machine or on a cluster."""
