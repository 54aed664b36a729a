// Stands in for the provider's generated Go SDK, which takes ten minutes to compile.
// The provider needs it only for yaml.v2, helm.v4 and kustomize.v2, which Flotilla does not use.
module github.com/pulumi/pulumi-kubernetes/sdk/v4

go 1.26
