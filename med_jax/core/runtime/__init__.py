"""Hardware and processes: devices, the member axis, clusters and jobs."""
