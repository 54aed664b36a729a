# Runs `pulumi up` for one stack, in the GitHub environment of its name. Deploy calls it, and so can you.
name: Up

on:
  workflow_call:
    inputs:
      stack:
        type: string
        required: true
  workflow_dispatch:
    inputs:
      stack:
        description: A stack that FLOTILLA_STACKS lists
        type: string
        required: true

permissions: {}

jobs:
  up:
    if: contains(fromJSON(vars.FLOTILLA_STACKS || '[]'), inputs.stack) && github.ref == 'refs/heads/main'
    runs-on: ${{ vars.FLOTILLA_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 180
    environment: ${{ inputs.stack }}
    # A cancelled update leaves the stack locked, so a newer run waits.
    concurrency:
      group: up-${{ inputs.stack }}
      cancel-in-progress: false
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - uses: ./.github/actions/connect
        with:
          kubeconfig: ${{ secrets.KUBECONFIG_DATA }}
      - run: pulumi up --stack "$STACK" --yes --non-interactive --suppress-outputs
        env:
          STACK: ${{ inputs.stack }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
