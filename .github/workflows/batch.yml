# Runs some of a fleet's Pulumi stacks at once, each on a runner of its own. Up and Catch up call it.
name: Batch

on:
  workflow_call:
    inputs:
      fleet:
        type: string
        required: true
      stacks:
        description: A JSON list. In place of a stack's name, an entry may be --new-hub or --behind
        type: string
        required: true
      exclude:
        description: Clusters to leave out, besides those of FLOTILLA_EXCLUDE
        type: string
        default: ""

permissions: {}

jobs:
  up:
    if: contains(fromJSON(vars.FLOTILLA_STACKS || '[]'), inputs.fleet) && github.ref == 'refs/heads/main'
    runs-on: ${{ vars.FLOTILLA_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 180
    environment: ${{ inputs.fleet }}
    permissions:
      contents: read
      # For a login by OIDC, in the action `connect`.
      id-token: write
    # A cancelled update leaves its stack locked.
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(inputs.stacks) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - uses: ./.github/actions/connect
        with:
          kubeconfig: ${{ secrets.KUBECONFIG_DATA }}
      # Exit code 3 says that an offline site was left out. That holds no later wave back.
      - run: |
          case "$STACK" in --*) choice="$STACK" ;; *) choice="--only=$STACK" ;; esac
          code=0
          npx --no -- flotilla up --stack "${ORGANIZATION:+$ORGANIZATION/}$FLEET" "$choice" --exclude="$EXCLUDE" --yes --verbose || code=$?
          [ "$code" = 3 ] || exit "$code"
          echo "::warning::A site of $FLEET is offline, and stays behind."
        shell: bash
        env:
          FLEET: ${{ inputs.fleet }}
          STACK: ${{ matrix.stack }}
          ORGANIZATION: ${{ vars.FLOTILLA_ORGANIZATION }}
          EXCLUDE: ${{ inputs.exclude }} ${{ fromJSON(vars.FLOTILLA_EXCLUDE || '{}')[inputs.fleet] }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
