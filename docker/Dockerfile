# The image in which students' code runs. grader/sandbox/image.py builds it on first use.
#
# BASE is an image that the engine already has, so nothing is pulled. The context's root/ holds the
# runner, the accounts, and the assignment's packages and data.
ARG BASE
ARG PYTHON=its-own

# A base need not have a shell, so RUN and CMD below are given to Python.
FROM ${BASE} AS python-its-own
SHELL ["python3", "-S", "-c"]

# This one comes from add-python.Dockerfile.
FROM ${BASE} AS python-added
SHELL ["/opt/grader-python/lib/loader", "--library-path", "/opt/grader-python/lib:/opt/sandbox/lib", "/opt/grader-python/bin/python3", "-S", "-c"]

FROM python-${PYTHON}
ARG PYTHON_VERSION
LABEL grader.python=${PYTHON_VERSION}
ENV PYTHONPATH=/opt/sandbox PYTHONHASHSEED=0 PYTHONUTF8=1 HOME=/tmp LANG=C.UTF-8 OPENBLAS_NUM_THREADS=1
# The supervisor is root, so that it can run each case as the user `student`.
USER 0
WORKDIR /tmp
ENTRYPOINT []
CMD from grader.runner.supervisor import main; main()

COPY root/ /
# The root is read-only at run time, so bytecode has to be written now.
RUN import compileall, inspect, logging, sys; \
    import grader.runner.modules, grader.runner.supervisor; \
    compileall.compile_dir("/opt/sandbox/grader", quiet=1); \
    list(map(__import__, grader.runner.modules.PURE)); \
    sys.path.append("/opt/sandbox/common"); \
    import pytest
