name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # Debian 12 fixes the linters' versions, whose verdicts differ from one release to the next.
  all:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: .ci/run

  version:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        postgres: [14, 15, 16, 17, 18]
        assertions: ['on', 'off']
    container: postgres:${{ matrix.postgres }}
    timeout-minutes: 15
    env:
      BLOOMTYPE_ASSERTIONS: ${{ matrix.assertions }}
    steps:
      - run: apt-get update && apt-get install -y postgresql-server-dev-${{ matrix.postgres }}
      - uses: actions/checkout@v4
      - run: BLOOMTYPE_MAY_SKIP= scripts/test-version /usr/lib/postgresql/${{ matrix.postgres }}/bin/pg_config
