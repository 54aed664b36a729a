name: Test

on:
  pull_request:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          # The upgrade test deploys an earlier commit.
          fetch-depth: 0
      - uses: ./.github/actions/setup
      - uses: ./.github/actions/tools
      - run: .ci/run static unit live

  programs:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # These tests run Debian 12's packages as root, in namespaces of their own.
    container:
      image: node:20-bookworm
      options: --privileged --init
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/tools
      - run: .ci/run programs
