/** The names that options used to have. */
import type { Lifetime } from "./table";

/** Options that went from one section to another. The old name works until `until`, and `zed` means never. */
export interface Move extends Pick<Lifetime, "until"> {
  readonly from: string;
  readonly to: string;
  /** Separated by spaces. `old>new` is one that got another name too. */
  readonly names: string;
}

export const MOVES: readonly Move[] = [
  {
    from: "DEFAULT",
    to: "filter_scheduler",
    until: "zed",
    names: `scheduler_available_filters>available_filters scheduler_default_filters>enabled_filters
      scheduler_host_subset_size>host_subset_size scheduler_tracks_instance_changes>track_instance_changes
      scheduler_weight_classes>weight_classes`,
  },
  { from: "DEFAULT", to: "scheduler", until: "zed", names: "scheduler_max_attempts>max_attempts" },
  { from: "DEFAULT", to: "cache", until: "zed", names: "memcached_servers>memcache_servers" },
  { from: "DEFAULT", to: "quota", until: "zed", names: "quota_driver>driver" },
  { from: "DEFAULT", to: "database", until: "zed", names: "sql_idle_timeout>connection_recycle_time" },
  { from: "database", to: "database", until: "zed", names: "idle_timeout>connection_recycle_time" },
  { from: "api_database", to: "api_database", until: "zed", names: "idle_timeout>connection_recycle_time" },
  {
    from: "placement",
    to: "placement",
    until: "zed",
    names: "interface>valid_interfaces os_interface>valid_interfaces",
  },
  { from: "DEFAULT", to: "api", until: "2024.1", names: "use_forwarded_for" },
  {
    from: "DEFAULT",
    to: "database",
    until: "2024.1",
    names: `db_backend>backend sql_connection>connection sql_connection_debug>connection_debug
      sql_connection_trace>connection_trace sql_max_overflow>max_overflow sql_max_retries>max_retries
      sql_retry_interval>retry_interval sqlite_synchronous`,
  },
  { from: "DEFAULT", to: "oslo_concurrency", until: "2024.1", names: "disable_process_locking lock_path" },
  {
    from: "database",
    to: "database",
    until: "2024.1",
    names: `reconnect_interval>retry_interval sql_connection>connection sql_max_retries>max_retries
      sqlalchemy_max_overflow>max_overflow sqlalchemy_pool_timeout>pool_timeout`,
  },
  { from: "sql", to: "database", until: "2024.1", names: "connection" },
  {
    from: "DEFAULT",
    to: "oslo_messaging_notifications",
    until: "2025.1",
    names: "notification_driver>driver notification_topics>topics notification_transport_url>transport_url",
  },
  {
    from: "DEFAULT",
    to: "oslo_messaging_rabbit",
    until: "2025.1",
    names: `amqp_auto_delete kombu_reconnect_delay rabbit_ha_queues rabbit_login_method rabbit_retry_backoff
      rpc_conn_pool_size`,
  },
  { from: "DEFAULT", to: "oslo_policy", until: "2025.1", names: "policy_default_rule policy_dirs policy_file" },
  {
    from: "oslo_messaging_rabbit",
    to: "oslo_messaging_rabbit",
    until: "2025.1",
    names: `kombu_ssl_ca_certs>ssl_ca_file kombu_ssl_certfile>ssl_cert_file kombu_ssl_keyfile>ssl_key_file
      kombu_ssl_version>ssl_version rabbit_use_ssl>ssl`,
  },
  { from: "rpc_notifier2", to: "oslo_messaging_notifications", until: "2025.1", names: "topics" },
  {
    from: "DEFAULT",
    to: "api",
    until: "2025.2",
    names: `config_drive_skip_versions dhcp_domain enable_instance_password metadata_cache_expiration
      neutron_default_tenant_id osapi_compute_link_prefix>compute_link_prefix
      osapi_glance_link_prefix>glance_link_prefix osapi_max_limit>max_limit use_neutron_default_nets
      vendordata_dynamic_connect_timeout vendordata_dynamic_read_timeout vendordata_dynamic_ssl_certfile
      vendordata_dynamic_targets vendordata_jsonfile_path vendordata_providers`,
  },
  {
    from: "DEFAULT",
    to: "wsgi",
    until: "2025.2",
    names: `client_socket_timeout max_header_line ssl_ca_file ssl_cert_file ssl_key_file tcp_keepidle
      wsgi_default_pool_size>default_pool_size wsgi_keep_alive>keep_alive wsgi_log_format`,
  },
  {
    from: "oslo_messaging_rabbit",
    to: "oslo_messaging_rabbit",
    until: "2025.2",
    names: `rabbit_quroum_max_memory_bytes>rabbit_quorum_max_memory_bytes
      rabbit_quroum_max_memory_length>rabbit_quorum_max_memory_length`,
  },
  {
    from: "DEFAULT",
    to: "DEFAULT",
    names: `log_config>log_config_append logdir>log_dir logfile>log_file
      rpc_thread_pool_size>executor_thread_pool_size`,
  },
  { from: "DEFAULT", to: "console", names: "console_allowed_origins>allowed_origins" },
  { from: "DEFAULT", to: "consoleauth", names: "console_token_ttl>token_ttl" },
  {
    from: "DEFAULT",
    to: "image_cache",
    names: `image_cache_manager_interval>manager_interval image_cache_subdirectory_name>subdirectory_name
      remove_unused_base_images remove_unused_original_minimum_age_seconds`,
  },
  {
    from: "DEFAULT",
    to: "notifications",
    names: "default_notification_level>default_level notification_format notify_on_state_change",
  },
  { from: "DEFAULT", to: "pci", names: "pci_alias>alias pci_passthrough_whitelist>device_spec" },
  {
    from: "DEFAULT",
    to: "quota",
    names: `quota_cores>cores quota_injected_file_content_bytes>injected_file_content_bytes
      quota_injected_file_path_length>injected_file_path_length quota_injected_files>injected_files
      quota_instances>instances quota_key_pairs>key_pairs quota_metadata_items>metadata_items quota_ram>ram
      quota_server_group_members>server_group_members quota_server_groups>server_groups`,
  },
  { from: "DEFAULT", to: "vnc", names: "novncproxy_base_url novncproxy_host novncproxy_port vnc_enabled>enabled" },
  { from: "DEFAULT", to: "wsgi", names: "api_paste_config secure_proxy_ssl_header" },
  { from: "api", to: "api", names: "neutron_default_tenant_id>neutron_default_project_id" },
  {
    from: "cache",
    to: "cache",
    names: `dead_timeout>hashclient_dead_timeout hashclient_retry_delay>hashclient_retry_timeout
      memcache_password>password memcache_socket_timeout>socket_timeout memcache_username>username
      redis_password>password redis_socket_timeout>socket_timeout redis_username>username`,
  },
  { from: "devices", to: "devices", names: "enabled_vgpu_types>enabled_mdev_types" },
  { from: "glance", to: "glance", names: "api_insecure>insecure" },
  { from: "ironic", to: "ironic", names: "partition_key>conductor_group" },
  { from: "key_manager", to: "barbican", names: "auth_url>auth_endpoint" },
  { from: "key_manager", to: "key_manager", names: "api_class>backend" },
  { from: "keymgr", to: "key_manager", names: "fixed_key" },
  { from: "libvirt", to: "image_cache", names: "remove_unused_resized_minimum_age_seconds" },
  {
    from: "libvirt",
    to: "libvirt",
    names: `cpu_model>cpu_models iscsi_transport>iscsi_iface iscsi_use_multipath>volume_use_multipath
      num_iscsi_scan_tries>num_volume_scan_tries`,
  },
  {
    from: "oslo_messaging_rabbit",
    to: "oslo_messaging_rabbit",
    names: "kombu_reconnect_timeout>kombu_missing_consumer_retry_timeout",
  },
  { from: "pci", to: "pci", names: "passthrough_whitelist>device_spec" },
  {
    from: "placement",
    to: "placement",
    names: "auth_plugin>auth_type tenant_id>project_id tenant_name>project_name user_name>username",
  },
  { from: "profiler", to: "profiler", names: "profiler_enabled>enabled" },
  { from: "ssl", to: "glance", names: "ca_file>cafile cert_file>certfile key_file>keyfile" },
];

/** Options that once changed how hosts are chosen, and that went before Zed with nothing in their place. */
export const GONE: Readonly<Record<string, string>> = {
  DEFAULT: `baremetal_scheduler_default_filters scheduler_driver scheduler_driver_task_period scheduler_host_manager
    scheduler_json_config_location scheduler_manager scheduler_use_baremetal_filters`,
  scheduler: "driver host_manager periodic_task_interval",
  filter_scheduler: "baremetal_enabled_filters use_baremetal_filters",
};
