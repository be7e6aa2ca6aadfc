import os

# pytest runs one worker per core. More threads than that only fight each other.
if "PYTEST_XDIST_WORKER" in os.environ:
    for variable in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS":
        os.environ.setdefault(variable, "1")
