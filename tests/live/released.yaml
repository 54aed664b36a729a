# The upgrade test deploys this stack with the commit that last changed this file. Change it at each release,
# and at no other time: raise the version here, and add the keys that the release brings.
# Release: 0.1.0
config:
  flotilla:extends: [../../Pulumi.dev.yaml]
