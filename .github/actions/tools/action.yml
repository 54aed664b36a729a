name: Set up the sandbox's tools
description: Installs what builds them, and restores those already built.
runs:
  using: composite
  steps:
    - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
      with:
        go-version-file: sandbox/go/pulumi/go.mod
        # The built tools are cached instead, at a fraction of the size.
        cache: false
    - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
      with:
        init-shell: none
        generate-run-shell: false
    - uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ~/.cache/flotilla
        key: tools-${{ github.job }}-${{ runner.arch }}-${{ hashFiles('sandbox/go/**', 'sandbox/tools/**') }}
        restore-keys: tools-${{ github.job }}-${{ runner.arch }}-
