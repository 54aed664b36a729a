// The Kubernetes provider. The stock main embeds generated schemas that its Go module lacks;
// a Node program needs neither.
package main

import "github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"

// Set by the linker.
var version string

func main() {
	provider.Serve("kubernetes", version, []byte("{}"), []byte("{}"))
}
