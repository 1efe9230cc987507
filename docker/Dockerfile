# From the repository's root: docker build -f docker/Dockerfile --target TARGET .
# The targets are server, worker and worker-cuda.

FROM mambaorg/micromamba:2.3.0-debian12-slim AS build
USER root
WORKDIR /source
COPY dev environment.yml ./
RUN ./dev run true
COPY . .
RUN ./dev install /out/server --component server && ./dev install /out/trainer --component trainer

FROM build AS build-cuda
RUN ./dev install --cuda /out/cuda-trainer --component trainer

FROM debian:12-slim AS server
# The public authorities, for sslrootcert=system in the URL of Postgres.
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/*
ENV SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt
COPY --from=build /out/server /usr/local
USER 65532:65532
ENV COGD_LISTEN=0.0.0.0:50051 COGD_METRICS_LISTEN=[::]:9464 COGD_LOG_FORMAT=json
# The HTTP port is off until COGD_HTTP_LISTEN=0.0.0.0:8080 is set.
EXPOSE 50051 8080 9464
ENTRYPOINT ["cogd"]
CMD ["serve", "--no-worker"]

FROM server AS worker
COPY --from=build /out/trainer /usr/local
CMD ["worker"]

FROM server AS worker-cuda
COPY --from=build-cuda /out/cuda-trainer /usr/local
# GKE mounts the driver's libraries in this folder, and does not tell the loader.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility LD_LIBRARY_PATH=/usr/local/nvidia/lib64
CMD ["worker", "--device", "cuda"]
