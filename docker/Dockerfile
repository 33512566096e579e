# The sandbox: a Python, the runner, and an assignment's packages and data. It holds no answers.
# Commands are in exec form because the default base has no shell.
ARG BASE=python:3.11-slim
FROM ${BASE}
COPY sandbox/ /opt/sandbox/
ENV PYTHONPATH=/opt/sandbox PYTHONHASHSEED=0 PYTHONUTF8=1 HOME=/tmp OPENBLAS_NUM_THREADS=1
# The root is read-only at run time, so bytecode has to be written now.
RUN ["python3", "-S", "-c", "import compileall, grader.runner.remote, grader.runner.modules as m; compileall.compile_dir('/opt/sandbox/grader', quiet=1); [__import__(name) for name in m.PURE]"]
WORKDIR /tmp
CMD ["python3", "-S", "-c", "from grader.runner.supervisor import main; main()"]
