name: Set up Flotilla
description: Installs Node and the locked dependencies.
runs:
  using: composite
  steps:
    - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
      with:
        node-version: 22
        cache: npm
    # Install scripts stay off unless Flotilla comes from git, because then a script has to build it.
    - run: |
        built=$(node --print '(require("./package.json").dependencies.flotilla ?? "file:").startsWith("file:").toString()')
        npm ci --ignore-scripts="$built" --no-audit --no-fund
      shell: bash
