# Two replicas on PostgreSQL, behind a proxy that gets its own certificate. Settings go in .env: see docs/running-for-a-team.md.
x-replica: &replica
  build: .
  init: true
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  # Long enough for Caddy to notice, and then for a write in flight to get its answer.
  stop_grace_period: 75s
  env_file: .env
  environment:
    EQUINIX_MCP_PUBLIC_URL: ${EQUINIX_MCP_PUBLIC_URL:?the https origin at which people reach the server}
    EQUINIX_MCP_ALLOWED_USERS: ${EQUINIX_MCP_ALLOWED_USERS:?the Equinix user names that may sign in}
    EQUINIX_MCP_SECRET: ${EQUINIX_MCP_SECRET:?32 or more random characters}
    EQUINIX_MCP_DATABASE_URL: postgres://fabric@database/fabric
    PGPASSWORD: ${POSTGRES_PASSWORD:?a password for the database}
    # The ranges from which Docker numbers its networks. The replicas publish no port.
    EQUINIX_MCP_TRUSTED_PROXIES: 172.16.0.0/12,192.168.0.0/16
  depends_on:
    database:
      condition: service_healthy
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/readyz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
    interval: 10s

services:
  replica-1: *replica
  replica-2: *replica

  proxy:
    # Older releases lose the body of a POST when they try the other replica.
    image: caddy:2.11.2
    restart: unless-stopped
    environment:
      EQUINIX_MCP_PUBLIC_URL: ${EQUINIX_MCP_PUBLIC_URL}
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    # Caddy checks their health itself, so it starts even if one of them is not ready.
    depends_on: [replica-1, replica-2]

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: fabric
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, fabric]
      interval: 5s

volumes:
  certificates:
  database:
