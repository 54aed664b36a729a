# Deploys each merge to staging, then to prod, each only if the variable FLOTILLA_STACKS lists it.
# A stack of another name needs a job of its own here.
name: Deploy

on:
  push:
    branches: [main]

permissions: {}

jobs:
  staging:
    if: contains(fromJSON(vars.FLOTILLA_STACKS || '[]'), 'staging')
    uses: ./.github/workflows/up.yml
    with:
      stack: staging
    secrets: inherit
    permissions:
      contents: read
      id-token: write

  prod:
    needs: staging
    # Staging is skipped only where it is not set up. One that failed or was superseded holds prod back.
    if: ${{ !cancelled() && contains(fromJSON('["success", "skipped"]'), needs.staging.result) && contains(fromJSON(vars.FLOTILLA_STACKS || '[]'), 'prod') }}
    uses: ./.github/workflows/up.yml
    with:
      stack: prod
    secrets: inherit
    permissions:
      contents: read
      id-token: write
