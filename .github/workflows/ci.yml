name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      # GCC 12's sanitizers crash under the runner's address randomisation, and seccomp forbids turning it off.
      options: --init --security-opt seccomp=unconfined
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: release, command: .ci/run }
          - { name: asan, command: setarch --addr-no-randomize ./dev test asan }
          - { name: ubsan, command: ./dev test ubsan }
          - { name: tsan, command: setarch --addr-no-randomize ./dev test tsan }
    env:
      XDG_CACHE_HOME: /var/cache/ci
      CCACHE_DIR: /var/cache/ci/ccache
      CCACHE_MAXSIZE: 1G
    steps:
      - name: Install Git, without which the checkout is no repository
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates git
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - name: Keep the compiler's and clang-tidy's caches
        uses: actions/cache@v4
        with:
          path: /var/cache/ci
          key: ${{ matrix.name }}-${{ github.sha }}
          restore-keys: ${{ matrix.name }}-
      - run: ${{ matrix.command }}
