# Precfix behind Caddy, which gets a TLS certificate by itself. PRECFIX_HOST must lead to this
# machine on ports 80 and 443:
#
#   PRECFIX_HOST=precfix.example.com docker compose -f deploy/compose.yml up
name: precfix

services:
  precfix:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      PRECFIX_PUBLIC_URL: https://${PRECFIX_HOST:?set PRECFIX_HOST to the public name of this machine}
    volumes:
      - data:/data
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped
    # The default of ten seconds would cut the drain short.
    stop_grace_period: 30s

  caddy:
    image: caddy:2
    environment:
      PRECFIX_HOST: ${PRECFIX_HOST}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    restart: unless-stopped

volumes:
  data:
  certificates:
