# The upgrade test deploys this stack with the commit that last changed this file. Change it at each release,
# and at no other time: raise the version here, and add any new keys that dev does not use.
# Release: 0.1.0
config:
  flotilla:extends: [../../Pulumi.dev.yaml]
