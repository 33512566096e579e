# The image in which students' code runs. grader/sandbox/image.py builds it on first use.
#
# BASE is an image that the engine already has, so nothing is pulled. It need not have a shell. If
# its Python comes from add-python.Dockerfile, that one's command is put in place of python3.
# The context's root/ holds the runner, the accounts, and the assignment's packages and data.
#
# Some storage drivers take seconds over each instruction, so there are few, and those that are the
# same for every assignment come first.
ARG BASE
FROM ${BASE}
USER 0
ARG VERSION_OF_PYTHON
ENV PYTHON_VERSION=${VERSION_OF_PYTHON} PYTHONPATH=/opt/sandbox PYTHONHASHSEED=0 PYTHONUTF8=1 \
    HOME=/tmp LANG=C.UTF-8 OPENBLAS_NUM_THREADS=1
ENTRYPOINT ["python3", "-S", "-c", "from grader.runner.supervisor import main; main()"]

COPY root/ /
# The root is read-only at run time, so bytecode has to be written now.
RUN ["python3", "-S", "-c", "import compileall, inspect, logging, sys; \
import grader.runner.modules, grader.runner.supervisor; \
compileall.compile_dir('/opt/sandbox/grader', quiet=1); \
list(map(__import__, grader.runner.modules.PURE)); \
sys.path.append('/opt/sandbox/common'); import pytest"]
