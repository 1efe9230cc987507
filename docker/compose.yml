# cogd with its monitoring, for one machine. It has no TLS or tokens, so its ports are on loopback.
name: cogd

x-cogd: &cogd
  # The toolchain is for x86-64 alone, so another machine must emulate it.
  platform: linux/amd64
  environment:
    COGD_DATABASE_URL: postgresql://cogd@postgres/cogd
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for Postgres}
  depends_on:
    postgres: {condition: service_healthy}
  read_only: true
  cap_drop: [ALL]
  restart: unless-stopped

services:
  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: cogd
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for Postgres}
    # The details of an error may quote a student's id.
    command: [postgres, -c, log_error_verbosity=terse]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, cogd]
      interval: 2s
      retries: 30
    volumes: [postgres:/var/lib/postgresql]
    restart: unless-stopped

  server:
    <<: *cogd
    image: cogd-server
    build: {context: .., dockerfile: docker/Dockerfile, target: server}
    command: [serve, --no-worker, --allow-insecure, "--http-listen=0.0.0.0:8080"]
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8080:8080"]

  worker:
    <<: *cogd
    image: cogd-worker
    build: {context: .., dockerfile: docker/Dockerfile, target: worker}

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../ops:/etc/ops:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    volumes:
      - ./grafana:/etc/grafana/provisioning:ro
      - ../ops:/etc/ops:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

volumes:
  grafana:
  postgres:
  prometheus:
