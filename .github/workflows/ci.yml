name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    strategy:
      fail-fast: false
      matrix:
        command: [.ci/run, cargo xtask cross]
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: rust:1.95-bookworm
      # The tests of signals leave orphans, which someone has to reap.
      options: --init
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: ${{ matrix.command }}
