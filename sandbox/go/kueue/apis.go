// Package apis keeps in go.mod the API types that controller-gen makes CRDs from.
package apis

import (
	_ "open-cluster-management.io/api/addon/v1alpha1"
	_ "open-cluster-management.io/api/cluster/v1"
	_ "open-cluster-management.io/api/cluster/v1beta1"
	_ "open-cluster-management.io/api/cluster/v1beta2"
	_ "open-cluster-management.io/api/work/v1"
	_ "sigs.k8s.io/node-feature-discovery/api/nfd/v1alpha1"
)
