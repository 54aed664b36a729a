/** What differs between OpenStack releases: the filters and the scheduler's options. */

/** Oldest first. */
export const RELEASES = ["zed", "2023.1", "2023.2", "2024.1", "2024.2", "2025.1", "2025.2", "2026.1"] as const;

export type Release = (typeof RELEASES)[number];

export function isAtLeast(release: Release, other: Release): boolean {
  return RELEASES.indexOf(release) >= RELEASES.indexOf(other);
}

export const ALL_FILTERS = "nova.scheduler.filters.all_filters";

/** Nova's default `enabled_filters`, each with what happens without it. */
export const DEFAULT_FILTERS: Readonly<Record<string, string>> = {
  ComputeFilter: "dead hosts are chosen",
  ComputeCapabilitiesFilter: "flavors' capabilities are ignored",
  ImagePropertiesFilter: "images' architectures are ignored",
  ServerGroupAntiAffinityFilter: "anti-affinity groups are refused",
  ServerGroupAffinityFilter: "affinity groups are refused",
};

const OTHER_FILTERS = [
  "AggregateImagePropertiesIsolation",
  "AggregateInstanceExtraSpecsFilter",
  "AggregateIoOpsFilter",
  "AggregateMultiTenancyIsolation",
  "AggregateNumInstancesFilter",
  "AggregateTypeAffinityFilter",
  "AllHostsFilter",
  "DifferentHostFilter",
  "IoOpsFilter",
  "IsolatedHostsFilter",
  "JsonFilter",
  "MetricsFilter",
  "NUMATopologyFilter",
  "NumInstancesFilter",
  "PciPassthroughFilter",
  "SameHostFilter",
  "SimpleCIDRAffinityFilter",
];

/** Each with the first release that lacks it. */
export const REMOVED_FILTERS: Readonly<Record<string, string>> = {
  AvailabilityZoneFilter: "2023.2",
  RetryFilter: "Victoria",
  AggregateCoreFilter: "Victoria",
  AggregateDiskFilter: "Victoria",
  AggregateRamFilter: "Victoria",
  CoreFilter: "Train",
  DiskFilter: "Train",
  RamFilter: "Train",
};

export function filtersOf(release: Release): string[] {
  const zones = isAtLeast(release, "2023.2") ? [] : ["AvailabilityZoneFilter"];
  return [...Object.keys(DEFAULT_FILTERS), ...OTHER_FILTERS, ...zones];
}

export interface Option {
  /** A `list` is one line with commas, and a `multi` one line for each item. */
  readonly type: "boolean" | "integer" | "number" | "text" | "list" | "multi";
  readonly min?: number;
  readonly since?: Release;
  readonly removedIn?: Release;
}

const FLAG: Option = { type: "boolean" };
const WEIGHT: Option = { type: "number" };

/** The sections whose options are all listed, so that any other key in them is a mistake. */
export const CLOSED_SECTIONS: readonly string[] = ["scheduler", "filter_scheduler"];

/** By `section.key`. */
export const OPTIONS: ReadonlyMap<string, Option> = new Map(
  Object.entries<Option>({
    "scheduler.discover_hosts_in_cells_interval": { type: "integer", min: -1 },
    "scheduler.enable_isolated_aggregate_filtering": FLAG,
    "scheduler.image_metadata_prefilter": FLAG,
    "scheduler.limit_tenants_to_placement_aggregate": FLAG,
    "scheduler.max_attempts": { type: "integer", min: 1 },
    "scheduler.max_placement_results": { type: "integer", min: 1 },
    "scheduler.placement_aggregate_required_for_tenants": FLAG,
    "scheduler.query_placement_for_availability_zone": { ...FLAG, removedIn: "2023.2" },
    "scheduler.query_placement_for_image_type_support": FLAG,
    "scheduler.query_placement_for_routed_network_aggregates": FLAG,
    "scheduler.workers": { type: "integer", min: 0 },
    "filter_scheduler.aggregate_image_properties_isolation_namespace": { type: "text" },
    "filter_scheduler.aggregate_image_properties_isolation_separator": { type: "text" },
    "filter_scheduler.available_filters": { type: "multi" },
    "filter_scheduler.build_failure_weight_multiplier": WEIGHT,
    "filter_scheduler.cpu_weight_multiplier": WEIGHT,
    "filter_scheduler.cross_cell_move_weight_multiplier": WEIGHT,
    "filter_scheduler.disk_weight_multiplier": WEIGHT,
    "filter_scheduler.enabled_filters": { type: "list" },
    "filter_scheduler.host_subset_size": { type: "integer", min: 1 },
    "filter_scheduler.hypervisor_version_weight_multiplier": { ...WEIGHT, since: "2023.2" },
    "filter_scheduler.image_properties_default_architecture": { type: "text" },
    "filter_scheduler.image_props_weight_multiplier": { ...WEIGHT, since: "2025.1" },
    "filter_scheduler.image_props_weight_setting": { type: "list", since: "2025.1" },
    "filter_scheduler.io_ops_weight_multiplier": WEIGHT,
    "filter_scheduler.isolated_hosts": { type: "list" },
    "filter_scheduler.isolated_images": { type: "list" },
    "filter_scheduler.max_instances_per_host": { type: "integer", min: 1 },
    "filter_scheduler.max_io_ops_per_host": { type: "integer", min: 0 },
    "filter_scheduler.num_instances_weight_multiplier": { ...WEIGHT, since: "2023.2" },
    "filter_scheduler.pci_in_placement": { ...FLAG, since: "2023.1" },
    "filter_scheduler.pci_weight_multiplier": { ...WEIGHT, min: 0 },
    "filter_scheduler.ram_weight_multiplier": WEIGHT,
    "filter_scheduler.restrict_isolated_hosts_to_isolated_images": FLAG,
    "filter_scheduler.shuffle_best_same_weighed_hosts": FLAG,
    "filter_scheduler.soft_affinity_weight_multiplier": { ...WEIGHT, min: 0 },
    "filter_scheduler.soft_anti_affinity_weight_multiplier": { ...WEIGHT, min: 0 },
    "filter_scheduler.track_instance_changes": FLAG,
    "filter_scheduler.weight_classes": { type: "list" },
    "oslo_messaging_notifications.driver": { type: "multi" },
    "oslo_messaging_rabbit.rabbit_ha_queues": FLAG,
    "oslo_messaging_rabbit.rabbit_quorum_queue": FLAG,
    "oslo_messaging_rabbit.rabbit_transient_quorum_queue": { ...FLAG, since: "2024.1" },
    "oslo_messaging_rabbit.use_queue_manager": { ...FLAG, since: "2024.1" },
    "oslo_policy.policy_dirs": { type: "multi" },
    "pci.alias": { type: "multi" },
    "pci.device_spec": { type: "multi" },
  }),
);
