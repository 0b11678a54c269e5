# From the repository's root: docker build -f deploy/Dockerfile -t precfix .
FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked --bin precfix

FROM debian:bookworm-slim
# A pinned version would keep the certificates from being renewed.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin precfix \
    && install --directory --owner precfix --group precfix --mode 0700 /data
COPY --from=build /src/target/release/precfix /usr/local/bin/precfix

# Numeric, so that Kubernetes can tell that it is not root.
USER 10001:10001
ENV PRECFIX_LISTEN=0.0.0.0:8080 PRECFIX_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["precfix"]
CMD ["serve"]
