# Deploys one fleet, a job for each of its Pulumi stacks, in the GitHub environment of the fleet's name.
# Deploy calls it, and so can you.
name: Up

on:
  workflow_call:
    inputs:
      stack:
        type: string
        required: true
      exclude:
        description: Clusters to leave out, separated by spaces
        type: string
        default: ""
  workflow_dispatch:
    inputs:
      stack:
        description: A fleet that FLOTILLA_STACKS lists
        type: string
        required: true
      exclude:
        description: Clusters to leave out, separated by spaces
        type: string
        default: ""

permissions: {}

# A cancelled update leaves its stack locked, so a newer run waits.
concurrency:
  group: up-${{ inputs.stack }}
  cancel-in-progress: false

jobs:
  plan:
    if: contains(fromJSON(vars.FLOTILLA_STACKS || '[]'), inputs.stack) && github.ref == 'refs/heads/main'
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    outputs:
      batches: ${{ steps.list.outputs.batches }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - id: list
        run: |
          batches=$(npx --no -- flotilla stacks --stack "$STACK" --json)
          echo "batches=$batches" >> "$GITHUB_OUTPUT"
        env:
          STACK: ${{ inputs.stack }}

  # A hub that is new, or has a new key, goes before every wave. Otherwise this job does nothing.
  hub:
    needs: plan
    if: contains(fromJSON(vars.FLOTILLA_STACKS || '[]'), inputs.stack) && contains(needs.plan.outputs.batches, format('"{0}.', inputs.stack))
    uses: ./.github/workflows/batch.yml
    with:
      fleet: ${{ inputs.stack }}
      stacks: '["--new-hub"]'
      exclude: ${{ inputs.exclude }}
    secrets: inherit
    permissions:
      contents: read
      id-token: write

  batches:
    needs: [plan, hub]
    if: ${{ !cancelled() && needs.plan.result == 'success' && contains(fromJSON('["success", "skipped"]'), needs.hub.result) && contains(fromJSON(vars.FLOTILLA_STACKS || '[]'), inputs.stack) }}
    # One after another, and a failure cancels those that have not begun.
    strategy:
      max-parallel: 1
      fail-fast: true
      matrix: ${{ fromJSON(needs.plan.outputs.batches) }}
    uses: ./.github/workflows/batch.yml
    with:
      fleet: ${{ inputs.stack }}
      stacks: ${{ toJSON(matrix.stacks) }}
      exclude: ${{ inputs.exclude }}
    secrets: inherit
    permissions:
      contents: read
      id-token: write
