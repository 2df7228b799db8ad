# One container: docker compose -f deploy/compose.yaml up -d --build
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
    volumes:
      - data:/data
      - models:/cache
    init: true
    restart: unless-stopped
    stop_grace_period: 60s
volumes:
  data:
  models:
