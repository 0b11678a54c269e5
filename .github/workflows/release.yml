name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  binary:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, container: "rust:1.95-bookworm", target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, container: "rust:1.95-bookworm", target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, container: "", target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    # A program that is linked with the runner's own glibc would not start on older systems.
    container: ${{ matrix.container }}
    env:
      ARCHIVE: precfix-${{ github.ref_name }}-${{ matrix.target }}.tar.gz
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup run --install 1.95 cargo build --release --locked --bin precfix
      - name: The tag must be the version
        run: test "$(target/release/precfix --version)" = "precfix ${GITHUB_REF_NAME#v}"
      - run: tar -czf "$ARCHIVE" README.md LICENSE-* -C target/release precfix
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: ${{ env.ARCHIVE }}

  publish:
    needs: binary
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      # The Action takes a program only if SOURCE is the digest of its own sources.
      - run: |
          sha256sum ./*.tar.gz > SHA256SUMS
          deploy/action/source > SOURCE
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*.tar.gz SHA256SUMS SOURCE
        env:
          GH_TOKEN: ${{ github.token }}

  image:
    needs: binary
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}"
          docker build --file deploy/Dockerfile --tag "$image" .
          docker run --rm "$image" --version
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          docker push "$image"
        env:
          TOKEN: ${{ github.token }}
