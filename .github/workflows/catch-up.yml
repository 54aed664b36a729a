# Brings the sites that were offline at their last deploy up to date. It deploys nothing else.
# It is idle until the variable FLOTILLA_CATCH_UP_STACKS lists a fleet.
name: Catch up

on:
  schedule:
    - cron: "41 */3 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  behind:
    if: vars.FLOTILLA_CATCH_UP_STACKS != '' && vars.FLOTILLA_CATCH_UP_STACKS != '[]'
    strategy:
      fail-fast: false
      matrix:
        fleet: ${{ fromJSON(vars.FLOTILLA_CATCH_UP_STACKS) }}
    # Not the group of Up, where this would cancel a deploy that waits. Pulumi's lock keeps the two apart.
    concurrency:
      group: catch-up-${{ matrix.fleet }}
      cancel-in-progress: false
    uses: ./.github/workflows/batch.yml
    with:
      fleet: ${{ matrix.fleet }}
      stacks: '["--behind"]'
    secrets: inherit
    permissions:
      contents: read
      id-token: write
