// The random provider, cut down to the one resource that Flotilla uses.
package main

import (
	"context"

	pf "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/terraform-providers/terraform-provider-random/randomshim"
)

// Set by the linker.
var version string

func main() {
	pf.Main(context.Background(), "random", tfbridge.ProviderInfo{
		Name:         "random",
		Version:      version,
		P:            pf.ShimProvider(randomshim.New()),
		MetadataInfo: tfbridge.NewProviderMetadata([]byte("{}")),
		Resources: map[string]*tfbridge.ResourceInfo{
			"random_password": {Tok: "random:index/randomPassword:RandomPassword"},
		},
	}, pf.ProviderMetadata{PackageSchema: []byte("{}")})
}
