# A learner's server. From the top of the checkout:  docker build -f deploy/Dockerfile -t warpbook .
# The image then holds NVIDIA's toolkit, under NVIDIA's terms: keep it in a private registry.
FROM debian:12-slim AS wheel
COPY . /source
RUN /source/scripts/wheel /dist

FROM debian:12-slim
# It must have the same major version as the hub.
ARG JUPYTERHUB=5.*
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates g++ python3-venv tini \
    && rm -rf /var/lib/apt/lists/*
COPY --from=wheel /dist /source/scripts/requirements-lab.txt /tmp/dist/
RUN python3 -m venv /opt/warpbook \
    && /opt/warpbook/bin/pip install --no-cache-dir "$(echo /tmp/dist/*.whl)[toolkit]" \
        "jupyterhub==${JUPYTERHUB}" -r /tmp/dist/requirements-lab.txt \
    && useradd --create-home --uid 1000 jovyan
ENV PATH=/opt/warpbook/bin:$PATH NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER jovyan
WORKDIR /home/jovyan
ENTRYPOINT ["tini", "--"]
CMD ["sh", "-c", "warpbook lessons lessons; exec jupyterhub-singleuser"]
