# One comment for each fleet on a pull request. Flotilla's docs/environments.md says how to set this up.
name: Review

# Never pull_request_target: a review runs the branch's code.
on: pull_request

permissions: {}

concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  stacks:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: read
    outputs:
      all: ${{ steps.list.outputs.all }}
      # Forks and Dependabot get no secrets.
      live: ${{ github.event.pull_request.head.repo.full_name == github.repository && github.event.pull_request.user.login != 'dependabot[bot]' && vars.FLOTILLA_PREVIEW_STACKS || '[]' }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: list
        run: |
          cd "./$(yq '.stackConfigDir // "."' Pulumi.yaml)"
          fleets=()
          for file in Pulumi.*.yaml; do
            # A group's file lies beside its fleet's, and holds no settings. The fleet's review covers it.
            fleet="${file%.*.yaml}.yaml"
            if [ "$fleet" != Pulumi.yaml ] && [ -e "$fleet" ] && ! grep -qE '\b(clusters|extends|inventory)"?:' "$file"; then continue; fi
            fleets+=("$file")
          done
          all=$(jq -cn '$ARGS.positional | map(ltrimstr("Pulumi.") | rtrimstr(".yaml"))' --args "${fleets[@]}")
          echo "all=$all" >> "$GITHUB_OUTPUT"

  offline:
    needs: stacks
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(needs.stacks.outputs.all) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          # This is the merge commit, whose first parent is the base branch.
          fetch-depth: 2
      - uses: ./.github/actions/setup
      - name: Compare with the base branch
        run: npx --no -- flotilla review --stack "$STACK" --base "$(git rev-parse HEAD^1)" | tee report.md "$GITHUB_STEP_SUMMARY"
        env:
          STACK: ${{ matrix.stack }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() }}
        with:
          name: offline-${{ matrix.stack }}
          path: report.md
          overwrite: true
          retention-days: 7

  live:
    needs: stacks
    if: needs.stacks.outputs.live != '[]'
    runs-on: ${{ vars.FLOTILLA_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 30
    environment: ${{ matrix.stack }}-preview
    permissions:
      contents: read
      # For a login by OIDC, in the action `connect`.
      id-token: write
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(needs.stacks.outputs.live) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - uses: ./.github/actions/connect
        with:
          kubeconfig: ${{ secrets.KUBECONFIG_DATA }}
      - name: Compare with what is deployed
        run: npx --no -- flotilla review --stack "${ORGANIZATION:+$ORGANIZATION/}$STACK" --exclude="$EXCLUDE" --live | tee report.md "$GITHUB_STEP_SUMMARY"
        env:
          STACK: ${{ matrix.stack }}
          ORGANIZATION: ${{ vars.FLOTILLA_ORGANIZATION }}
          EXCLUDE: ${{ fromJSON(vars.FLOTILLA_EXCLUDE || '{}')[matrix.stack] }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() }}
        with:
          name: live-${{ matrix.stack }}
          path: report.md
          overwrite: true
          retention-days: 7

  # A job of its own, so that no job holds both the clusters' credentials and a token that writes.
  # A fork's token cannot comment, so its reports are in the run's summary alone.
  comment:
    needs: [stacks, offline, live]
    if: ${{ !cancelled() && needs.stacks.result == 'success' && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
      pull-requests: write
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(needs.stacks.outputs.all) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          # The default branch's Flotilla, which works however broken the pull request is.
          ref: ${{ github.event.repository.default_branch }}
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        # With no report, the comment says that the review failed.
        continue-on-error: true
        with:
          name: ${{ contains(fromJSON(needs.stacks.outputs.live), matrix.stack) && 'live' || 'offline' }}-${{ matrix.stack }}
          path: ${{ runner.temp }}/report
      - run: npx --no -- flotilla comment "$STACK" "$RUNNER_TEMP/report/report.md"
        env:
          STACK: ${{ matrix.stack }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}
          HEAD_SHA: ${{ github.event.pull_request.head.sha }}
          GITHUB_TOKEN: ${{ github.token }}
