name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          # The tests install this checkout by its git URL, which a shallow one cannot serve.
          fetch-depth: 0
          persist-credentials: false
      - run: rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.7
          go env GOPATH | sed 's|$|/bin|' >> "$GITHUB_PATH"
      - run: .ci/run
