"""What runs in executors: plain functions over Arrow, Polars, NumPy and torch. Never imports pyspark."""

import os

# Spark gives a Python worker its task's cores in OMP_NUM_THREADS, which Polars does not read.
if "PYTHON_WORKER_FACTORY_SECRET" in os.environ:
    os.environ.setdefault("POLARS_MAX_THREADS", os.environ.get("OMP_NUM_THREADS", "1"))
