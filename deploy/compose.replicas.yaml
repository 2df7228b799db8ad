# Three replicas. Put POSTGRES_PASSWORD (letters and digits) in .env, then:
#   docker compose --env-file .env -f deploy/compose.replicas.yaml up -d --build
# PostgreSQL and Chroma publish no port: Chroma has no authentication.
name: citedesk
services:
  citedesk:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    image: citedesk:0.1.0
    env_file: ../.env
    environment:
      CITEDESK_DATA_DIR: /data
      CITEDESK_DATABASE_URL: postgresql://citedesk:${POSTGRES_PASSWORD:?set it in .env}@postgres/citedesk
      CITEDESK_CHROMA_URL: http://chroma:8000
    deploy:
      replicas: 3
    volumes:
      - models:/cache
    networks: [default, storage]
    depends_on:
      postgres:
        condition: service_healthy
      chroma:
        condition: service_started
    init: true
    restart: unless-stopped
    stop_grace_period: 60s
  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: citedesk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - ledger:/var/lib/postgresql/data
    networks: [storage]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, citedesk]
      interval: 5s
      retries: 12
    restart: unless-stopped
  chroma:
    image: chromadb/chroma:1.5.9
    volumes:
      - index:/data
    networks: [storage]
    restart: unless-stopped
networks:
  storage:
    internal: true
volumes:
  index:
  ledger:
  models:
