# A base for Dockerfile: an image that the course names, with this machine's Python added.
#
# The context's root/ holds that Python and its libraries, all under /opt/grader-python, so the
# image's own programs are not affected.
ARG BASE
FROM ${BASE}
COPY root/ /
