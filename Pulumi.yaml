name: flotilla
description: A platform on a hub and its spoke clusters, from one stack file
# Without this, Pulumi runs the package's library export, which registers nothing, and plans to delete everything.
main: index.ts
runtime:
  name: nodejs
  options:
    # The hook only strips types; `npm run typecheck` checks them. That saves about five seconds a run.
    typescript: false
    nodeargs: --require ./bin/load-typescript.js
config:
  # Nothing may land on whichever cluster the current context happens to name.
  pulumi:disable-default-providers:
    value: [kubernetes]
