package v2

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

func RegisterResource(_ *pulumi.Context, _, _, _ string, _ any, _ ...pulumi.ResourceOption) (pulumi.CustomResource, error) {
	return nil, errors.New("the sandbox's provider is built without yaml.v2, helm.v4 and kustomize.v2")
}
