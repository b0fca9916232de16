# The service with PostgreSQL. Settings go in a file named .env beside this one: see docs/docker.md.
services:
  lookout:
    build: .
    restart: unless-stopped
    ports: ["127.0.0.1:8787:8787"]
    env_file: [{ path: .env, required: false }]
    environment:
      LOOKOUT_DB: postgres://lookout@postgres/lookout
      # Not in the URL, where some characters would need escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      LOOKOUT_SECRET: ${LOOKOUT_SECRET:?set it in .env}
    depends_on:
      postgres: { condition: service_healthy }
    # Running requests get 20 s to end.
    stop_grace_period: 30s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: lookout
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that sets up a new database listens on a socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, lookout]
      interval: 5s
      retries: 12

volumes:
  postgres:
