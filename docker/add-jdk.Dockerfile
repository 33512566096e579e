# A base for Dockerfile: a public Python image, with the JDK of a public Java image added.
#
# It is used where this machine's own JDK cannot run on the engine, as on macOS and Windows.
ARG BASE
ARG JDK
FROM ${JDK} AS jdk

FROM ${BASE}
COPY --from=jdk /opt/java/openjdk /opt/java/openjdk
ENV PATH=/opt/java/openjdk/bin:$PATH
