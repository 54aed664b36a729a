name: gpus
description: One Flotilla component in a Pulumi program of your own
runtime: nodejs
