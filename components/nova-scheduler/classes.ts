/** The filters and weighers that come with nova. */
import { isAtLeast, type Release } from "./releases";

export const ALL_FILTERS = "nova.scheduler.filters.all_filters";
export const ALL_WEIGHERS = "nova.scheduler.weights.all_weighers";

/** Nova's default `enabled_filters`, each with what happens without it. */
export const DEFAULT_FILTERS: Readonly<Record<string, string>> = {
  ComputeFilter: "dead hosts are chosen",
  ComputeCapabilitiesFilter: "flavors' capabilities are ignored",
  ImagePropertiesFilter: "images' architectures are ignored",
  ServerGroupAntiAffinityFilter: "anti-affinity groups are refused",
  ServerGroupAffinityFilter: "affinity groups are refused",
};

const FILTERS = [
  "affinity_filter.DifferentHostFilter",
  "affinity_filter.SameHostFilter",
  "affinity_filter.ServerGroupAffinityFilter",
  "affinity_filter.ServerGroupAntiAffinityFilter",
  "affinity_filter.SimpleCIDRAffinityFilter",
  "aggregate_image_properties_isolation.AggregateImagePropertiesIsolation",
  "aggregate_instance_extra_specs.AggregateInstanceExtraSpecsFilter",
  "aggregate_multitenancy_isolation.AggregateMultiTenancyIsolation",
  "all_hosts_filter.AllHostsFilter",
  "compute_capabilities_filter.ComputeCapabilitiesFilter",
  "compute_filter.ComputeFilter",
  "image_props_filter.ImagePropertiesFilter",
  "io_ops_filter.AggregateIoOpsFilter",
  "io_ops_filter.IoOpsFilter",
  "isolated_hosts_filter.IsolatedHostsFilter",
  "json_filter.JsonFilter",
  "metrics_filter.MetricsFilter",
  "num_instances_filter.AggregateNumInstancesFilter",
  "num_instances_filter.NumInstancesFilter",
  "numa_topology_filter.NUMATopologyFilter",
  "pci_passthrough_filter.PciPassthroughFilter",
  "type_filter.AggregateTypeAffinityFilter",
];

/** Each with the first release that lacks it. */
export const REMOVED_FILTERS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    AvailabilityZoneFilter: "2023.2",
    RetryFilter: "Victoria",
    AggregateCoreFilter: "Victoria",
    AggregateDiskFilter: "Victoria",
    AggregateRamFilter: "Victoria",
    CoreFilter: "Train",
    DiskFilter: "Train",
    RamFilter: "Train",
  }),
);

/** Each with the first release that has it. */
const WEIGHERS: Readonly<Record<string, Release>> = {
  "affinity.ServerGroupSoftAffinityWeigher": "zed",
  "affinity.ServerGroupSoftAntiAffinityWeigher": "zed",
  "compute.BuildFailureWeigher": "zed",
  "cpu.CPUWeigher": "zed",
  "cross_cell.CrossCellWeigher": "zed",
  "disk.DiskWeigher": "zed",
  "hypervisor_version.HypervisorVersionWeigher": "2023.2",
  "image_props.ImagePropertiesWeigher": "2025.1",
  "io_ops.IoOpsWeigher": "zed",
  "metrics.MetricsWeigher": "zed",
  "num_instances.NumInstancesWeigher": "2023.2",
  "pci.PCIWeigher": "zed",
  "ram.RAMWeigher": "zed",
};

/** With their modules. */
export function filtersOf(release: Release): string[] {
  const zones = isAtLeast(release, "2023.2") ? [] : ["availability_zone_filter.AvailabilityZoneFilter"];
  return [...FILTERS, ...zones].map((name) => `nova.scheduler.filters.${name}`);
}

/** With their modules. */
export function weighersOf(release: Release): string[] {
  return Object.entries(WEIGHERS)
    .filter(([, since]) => isAtLeast(release, since))
    .map(([name]) => `nova.scheduler.weights.${name}`);
}

export function withoutModule(path: string): string {
  return path.replace(/^.*\./, "");
}
