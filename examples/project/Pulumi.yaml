# The name is part of each resource's identity. Do not change it once a stack is deployed.
name: project
description: A fleet of Kubernetes clusters, deployed by Flotilla
main: index.ts
runtime:
  name: nodejs
  options:
    # Pulumi loads TypeScript just as the flotilla command does. `npm run typecheck` checks the types.
    typescript: false
    nodeargs: --require flotilla/register
config:
  # Nothing may land on whichever cluster the current context happens to name.
  pulumi:disable-default-providers:
    value: [kubernetes]
