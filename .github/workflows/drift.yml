# Fails, with a report, if a cluster no longer has what was deployed or cannot be asked. Otherwise it says nothing.
# It is idle until the variable FLOTILLA_PREVIEW_STACKS lists a stack.
name: Drift

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  drift:
    if: vars.FLOTILLA_PREVIEW_STACKS != '' && vars.FLOTILLA_PREVIEW_STACKS != '[]'
    runs-on: ${{ vars.FLOTILLA_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 60
    environment: ${{ matrix.stack }}-preview
    permissions:
      contents: read
      # For a login by OIDC, in the action `connect`.
      id-token: write
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(vars.FLOTILLA_PREVIEW_STACKS) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - uses: ./.github/actions/connect
        with:
          kubeconfig: ${{ secrets.KUBECONFIG_DATA }}
      - name: Compare the clusters with what was deployed
        run: |
          if ! npx --no -- flotilla review --stack "${ORGANIZATION:+$ORGANIZATION/}$STACK" --exclude="$EXCLUDE" --live --refresh --fail-on drift,skipped > report.md; then
            cat report.md >> "$GITHUB_STEP_SUMMARY"
            exit 1
          fi
        env:
          STACK: ${{ matrix.stack }}
          ORGANIZATION: ${{ vars.FLOTILLA_ORGANIZATION }}
          EXCLUDE: ${{ fromJSON(vars.FLOTILLA_EXCLUDE || '{}')[matrix.stack] }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
