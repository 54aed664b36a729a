/** The defaults that the schema cannot fill in, because they depend on another key or a check needs the given value. */
export const DEFAULTS = {
  maxSurge: 1,
  maxUnavailable: 0,
  antiAffinityWeight: 10,
  nodeSelector: { "openstack-control-plane": "enabled" },
  keepPrevious: true,
  databasePort: 3306,
  brokerPort: { plain: 5672, tls: 5671 },
  managementPort: { plain: 15672, tls: 15671 },
  // Zed's Placement answers only administrators.
  role: { zed: "admin", later: "service" },
  adminProject: "admin",
  adminDomain: "Default",
  // The name that OpenStack-Helm gives its snippets.
  snippetKey: (backend: string) => `nova_${backend}.conf`,
} as const;
