// Package randomshim re-exports a constructor that Go shows only to packages under its module's path.
package randomshim

import "github.com/terraform-providers/terraform-provider-random/internal/provider"

// New makes the Terraform provider.
var New = provider.New
