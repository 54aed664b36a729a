name: Connect to the fleet
description: Installs Pulumi, and gives later steps the clusters' credentials. Add your cloud's or VPN's login here.
inputs:
  kubeconfig:
    description: The text of a kubeconfig. Leave it empty if every cluster names its own source.
    required: true
runs:
  using: composite
  steps:
    - uses: pulumi/actions@8e5e406f4007fca908480587cb9893c07090f58d # v7.0.0
      with:
        pulumi-version: 3.248.0
    # The runner empties this folder after each job.
    - run: |
        umask 077
        printf '%s\n' "$KUBECONFIG_DATA" > "$RUNNER_TEMP/kubeconfig"
        echo "KUBECONFIG=$RUNNER_TEMP/kubeconfig" >> "$GITHUB_ENV"
      shell: bash
      env:
        KUBECONFIG_DATA: ${{ inputs.kubeconfig }}
