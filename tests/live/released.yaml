# The stack that the upgrade test deploys with each release, as this file was in that release.
# Before a release, add the new keys that dev does not use. After it, add its commit to tests/support/release.ts.
config:
  flotilla:extends: [../../Pulumi.dev.yaml]
