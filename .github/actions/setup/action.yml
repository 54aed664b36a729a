name: Set up Flotilla
description: Installs Node and the locked dependencies.
runs:
  using: composite
  steps:
    - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
      with:
        node-version: 20
        cache: npm
    - run: npm ci --ignore-scripts --no-audit --no-fund
      shell: bash
