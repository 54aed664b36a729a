/** The options that a scheduler acts on. */
import { type Row, type Table, words } from "./table";

const DATABASE: readonly Row[] = [
  { type: "boolean", names: "connection_trace db_inc_retry_interval sqlite_synchronous" },
  {
    type: "integer",
    names: `connection_recycle_time db_max_retries db_max_retry_interval db_retry_interval max_overflow
        max_pool_size max_retries pool_timeout retry_interval`,
  },
  { type: "integer", min: 0, max: 100, names: "connection_debug" },
  { type: "text", names: "backend connection connection_parameters mysql_sql_mode slave_connection" },
  { type: "boolean", since: "2026.1", names: "synchronous_reader" },
  { type: "boolean", until: "2023.2", names: "mysql_enable_ndb" },
  { type: "integer", since: "2023.1", names: "mysql_wsrep_sync_wait" },
  { type: "text", since: "2025.1", names: "asyncio_connection asyncio_slave_connection" },
];

export const SCHEDULER_OPTIONS: Table = {
  DEFAULT: [
    {
      type: "boolean",
      names: `debug enable_new_services log_options periodic_enable publish_errors rpc_ping_enabled
        run_external_periodic_tasks use_journal use_json use_stderr use_syslog`,
    },
    { type: "host", names: "host" },
    {
      type: "integer",
      names: `executor_thread_pool_size graceful_shutdown_timeout log_rotate_interval long_rpc_timeout
        max_logfile_count max_logfile_size_mb rate_limit_burst rate_limit_interval report_interval
        rpc_response_timeout service_down_time`,
    },
    { type: "integer", min: 0, names: "periodic_fuzzy_delay" },
    { type: "list", names: "config_source default_log_levels" },
    {
      type: "number",
      min: 0,
      names: "initial_cpu_allocation_ratio initial_disk_allocation_ratio initial_ram_allocation_ratio",
    },
    {
      type: "text",
      names: `backdoor_port backdoor_socket control_exchange default_availability_zone instance_format
        instance_uuid_format internal_service_availability_zone log_config_append log_date_format log_dir
        log_file logging_context_format_string logging_debug_format_suffix logging_default_format_string
        logging_exception_prefix logging_user_identity_format pybasedir state_path syslog_log_facility tempdir
        transport_url`,
    },
    { type: "text", choices: ["db", "mc"], names: "servicegroup_driver" },
    { type: "text", choices: ["interval", "size", "none"], anyCase: true, names: "log_rotation_type" },
    {
      type: "text",
      choices: words("Seconds Minutes Hours Days Weekday Midnight"),
      anyCase: true,
      names: "log_rotate_interval_type",
    },
    { type: "boolean", since: "2024.2", names: "log_color" },
    { type: "boolean", until: "2025.1", names: "use_eventlog" },
    { type: "boolean", until: "2026.1", names: "watch_log_file" },
    { type: "integer", min: -1, since: "2025.2", names: "thread_pool_statistic_period" },
    { type: "integer", min: 0, since: "2026.1", names: "manager_shutdown_timeout" },
    { type: "integer", min: 1, since: "2025.2", names: "cell_worker_thread_pool_size default_thread_pool_size" },
    { type: "integer", min: 100, since: "2023.2", names: "default_green_pool_size" },
    {
      type: "text",
      choices: ["CRITICAL", "ERROR", "INFO", "WARNING", "DEBUG", ""],
      since: "2024.2",
      names: "rate_limit_except_level",
    },
    { type: "text", until: "2024.2", names: "rate_limit_except_level" },
  ],
  scheduler: [
    {
      type: "boolean",
      names: `enable_isolated_aggregate_filtering image_metadata_prefilter limit_tenants_to_placement_aggregate
        placement_aggregate_required_for_tenants query_placement_for_image_type_support
        query_placement_for_routed_network_aggregates`,
    },
    { type: "integer", min: -1, names: "discover_hosts_in_cells_interval" },
    { type: "integer", min: 0, names: "workers" },
    { type: "integer", min: 1, names: "max_attempts max_placement_results" },
    { type: "boolean", until: "2023.2", names: "query_placement_for_availability_zone" },
  ],
  filter_scheduler: [
    {
      type: "boolean",
      names: "restrict_isolated_hosts_to_isolated_images shuffle_best_same_weighed_hosts track_instance_changes",
    },
    { type: "integer", min: 0, names: "max_io_ops_per_host" },
    { type: "integer", min: 1, names: "host_subset_size max_instances_per_host" },
    { type: "list", names: "enabled_filters isolated_hosts isolated_images weight_classes" },
    { type: "multi", names: "available_filters" },
    {
      type: "number",
      names: `build_failure_weight_multiplier cpu_weight_multiplier cross_cell_move_weight_multiplier
        disk_weight_multiplier io_ops_weight_multiplier ram_weight_multiplier`,
    },
    {
      type: "number",
      min: 0,
      names: "pci_weight_multiplier soft_affinity_weight_multiplier soft_anti_affinity_weight_multiplier",
    },
    {
      type: "text",
      names: "aggregate_image_properties_isolation_namespace aggregate_image_properties_isolation_separator",
    },
    {
      type: "text",
      choices: words(`alpha armv6 armv7l armv7b aarch64 cris i686 ia64 lm32 m68k microblaze microblazeel mips mipsel
        mips64 mips64el openrisc parisc parisc64 ppc ppcle ppc64 ppc64le ppcemb s390 s390x sh4 sh4eb
        sparc sparc64 unicore32 x86_64 xtensa xtensaeb`),
      names: "image_properties_default_architecture",
    },
    { type: "boolean", since: "2023.1", names: "pci_in_placement" },
    { type: "list", since: "2025.1", names: "image_props_weight_setting" },
    { type: "number", since: "2023.2", names: "hypervisor_version_weight_multiplier num_instances_weight_multiplier" },
    { type: "number", since: "2025.1", names: "image_props_weight_multiplier" },
  ],
  metrics: [
    { type: "boolean", names: "required" },
    { type: "list", names: "weight_setting" },
    { type: "number", names: "weight_multiplier weight_of_unavailable" },
  ],
  database: DATABASE,
  api_database: DATABASE,
  placement: [
    { type: "boolean", names: "collect_timing insecure split_loggers" },
    { type: "integer", names: "connect_retries status_code_retries timeout" },
    { type: "list", names: "valid_interfaces" },
    { type: "number", names: "connect_retry_delay status_code_retry_delay" },
    {
      type: "text",
      names: `auth_section auth_type auth_url cafile certfile default_domain_id default_domain_name domain_id
        domain_name endpoint_override keyfile max_version min_version password project_domain_id
        project_domain_name project_id project_name region_name service_name service_type system_scope trust_id
        user_domain_id user_domain_name user_id username version`,
    },
    { type: "list", pattern: /^\d+$/, since: "2024.1", names: "retriable_status_codes" },
  ],
  oslo_messaging_rabbit: [
    {
      type: "boolean",
      names: `amqp_auto_delete amqp_durable_queues direct_mandatory_flag enable_cancel_on_failover
        heartbeat_in_pthread rabbit_ha_queues rabbit_quorum_queue ssl ssl_enforce_fips_mode
        ssl_enforce_hostname_verification`,
    },
    {
      type: "integer",
      names: `conn_pool_min_size conn_pool_ttl heartbeat_rate heartbeat_timeout_threshold
        kombu_missing_consumer_retry_timeout rabbit_qos_prefetch_count rabbit_quorum_delivery_limit`,
    },
    { type: "integer", min: 1, names: "rpc_conn_pool_size" },
    { type: "number", min: 0, max: 4.5, names: "kombu_reconnect_delay" },
    { type: "text", names: "kombu_compression ssl_ca_file ssl_cert_file ssl_key_file ssl_version" },
    { type: "text", choices: ["round-robin", "shuffle"], names: "kombu_failover_strategy" },
    { type: "text", choices: words("PLAIN AMQPLAIN EXTERNAL RABBIT-CR-DEMO"), names: "rabbit_login_method" },
    { type: "boolean", since: "2024.1", names: "rabbit_stream_fanout rabbit_transient_quorum_queue use_queue_manager" },
    { type: "integer", min: 0, since: "2024.1", names: "rabbit_transient_queues_ttl" },
    { type: "integer", min: 0, since: "2025.1", names: "rabbit_retry_backoff" },
    { type: "integer", min: 1, since: "2025.1", names: "rabbit_interval_max rabbit_retry_interval" },
    { type: "integer", min: 1, until: "2024.1", names: "rabbit_transient_queues_ttl" },
    { type: "integer", since: "2023.1", names: "rabbit_quorum_max_memory_bytes rabbit_quorum_max_memory_length" },
    { type: "integer", until: "2023.1", names: "rabbit_quroum_max_memory_bytes rabbit_quroum_max_memory_length" },
    { type: "integer", until: "2025.1", names: "rabbit_interval_max rabbit_retry_backoff rabbit_retry_interval" },
    { type: "number", min: 0, since: "2025.1", names: "kombu_reconnect_splay" },
    { type: "text", since: "2024.1", names: "hostname processname" },
  ],
  oslo_messaging_notifications: [
    { type: "integer", names: "retry" },
    { type: "list", names: "topics" },
    { type: "multi", names: "driver" },
    { type: "text", names: "transport_url" },
  ],
  oslo_messaging_metrics: [
    { type: "boolean", names: "metrics_enabled" },
    { type: "integer", names: "metrics_buffer_size metrics_thread_stop_timeout" },
    { type: "text", names: "metrics_process_name metrics_socket_file" },
  ],
  notifications: [
    { type: "boolean", names: "bdms_in_notifications" },
    { type: "list", names: "versioned_notifications_topics" },
    { type: "text", choices: ["both", "versioned", "unversioned"], names: "notification_format" },
    { type: "text", choices: ["vm_state", "vm_and_task_state"], names: "notify_on_state_change" },
    { type: "text", choices: words("DEBUG INFO WARN ERROR CRITICAL"), names: "default_level" },
    { type: "boolean", since: "2025.1", names: "include_share_mapping" },
  ],
  oslo_concurrency: [
    { type: "boolean", names: "disable_process_locking" },
    { type: "text", names: "lock_path" },
  ],
  cache: [
    {
      type: "boolean",
      names: `debug_cache_backend enable_retry_client enable_socket_keepalive enabled
        memcache_pool_flush_on_reconnect memcache_sasl_enabled tls_enabled`,
    },
    {
      type: "integer",
      names: `memcache_dead_retry memcache_pool_connection_get_timeout memcache_pool_maxsize
        memcache_pool_unused_timeout`,
    },
    { type: "integer", min: 0, names: "socket_keepalive_count socket_keepalive_idle socket_keepalive_interval" },
    { type: "integer", min: 1, names: "hashclient_retry_attempts retry_attempts" },
    { type: "list", names: "memcache_servers proxies" },
    { type: "multi", names: "backend_argument" },
    { type: "number", names: "retry_delay" },
    { type: "text", names: "config_prefix tls_allowed_ciphers tls_cafile tls_certfile tls_keyfile" },
    { type: "boolean", since: "2024.1", names: "enforce_fips_mode" },
    { type: "integer", min: 0, since: "2024.2", names: "redis_db" },
    { type: "integer", min: 1, since: "2025.1", names: "backend_expiration_time expiration_time" },
    { type: "integer", until: "2025.1", names: "expiration_time" },
    { type: "list", since: "2024.1", names: "redis_sentinels" },
    { type: "number", since: "2024.1", until: "2026.1", names: "redis_socket_timeout" },
    { type: "number", since: "2026.1", names: "hashclient_dead_timeout hashclient_retry_timeout socket_timeout" },
    { type: "number", until: "2026.1", names: "dead_timeout hashclient_retry_delay memcache_socket_timeout" },
    {
      type: "text",
      choices: words(`oslo_cache.memcache_pool oslo_cache.dict oslo_cache.etcd3gw dogpile.cache.pymemcache
        dogpile.cache.memcached dogpile.cache.pylibmc dogpile.cache.bmemcached dogpile.cache.dbm
        dogpile.cache.redis dogpile.cache.redis_sentinel dogpile.cache.memory
        dogpile.cache.memory_pickle dogpile.cache.null`),
      since: "2026.1",
      names: "backend",
    },
    {
      type: "text",
      choices: words(`oslo_cache.memcache_pool oslo_cache.dict oslo_cache.mongo oslo_cache.etcd3gw
        dogpile.cache.pymemcache dogpile.cache.memcached dogpile.cache.pylibmc dogpile.cache.bmemcached
        dogpile.cache.dbm dogpile.cache.redis dogpile.cache.memory dogpile.cache.memory_pickle
        dogpile.cache.null`),
      until: "2024.1",
      names: "backend",
    },
    {
      type: "text",
      choices: words(`oslo_cache.memcache_pool oslo_cache.dict oslo_cache.mongo oslo_cache.etcd3gw
        dogpile.cache.pymemcache dogpile.cache.memcached dogpile.cache.pylibmc dogpile.cache.bmemcached
        dogpile.cache.dbm dogpile.cache.redis dogpile.cache.redis_sentinel dogpile.cache.memory
        dogpile.cache.memory_pickle dogpile.cache.null`),
      since: "2024.1",
      until: "2026.1",
      names: "backend",
    },
    { type: "text", since: "2024.1", names: "redis_sentinel_service_name redis_server" },
    { type: "text", since: "2024.1", until: "2026.1", names: "redis_password redis_username" },
    { type: "text", since: "2026.1", names: "password username" },
    { type: "text", until: "2026.1", names: "memcache_password memcache_username" },
  ],
  quota: [
    { type: "boolean", names: "count_usage_from_placement recheck_quota" },
    {
      type: "integer",
      min: -1,
      names: `cores injected_file_content_bytes injected_file_path_length injected_files instances key_pairs
        metadata_items ram server_group_members server_groups`,
    },
    {
      type: "text",
      choices: ["nova.quota.DbQuotaDriver", "nova.quota.NoopQuotaDriver", "nova.quota.UnifiedLimitsDriver"],
      names: "driver",
    },
    { type: "list", since: "2025.1", names: "unified_limits_resource_list" },
    { type: "text", choices: ["require", "ignore"], since: "2025.1", names: "unified_limits_resource_strategy" },
  ],
  workarounds: [
    {
      type: "boolean",
      names: `disable_compute_service_check_for_ffu disable_deep_image_inspection disable_fallback_pcpu_query
        disable_group_policy_check_upcall disable_libvirt_livesnapshot disable_rootwrap
        enable_numa_live_migration enable_qemu_monitor_announce_self ensure_libvirt_rbd_instance_dir_cleanup
        handle_virt_lifecycle_events libvirt_disable_apic never_download_image_if_on_rbd
        reserve_disk_resource_for_image_cache skip_cpu_compare_at_startup skip_cpu_compare_on_dest
        skip_hypervisor_version_check_on_lm skip_reserve_in_use_ironic_nodes unified_limits_count_pcpu_as_vcpu`,
    },
    {
      type: "list",
      choices: words(`normal direct macvtap baremetal direct-physical virtio-forwarder smart-nic vdpa
        accelerator-direct accelerator-direct-physical remote-managed`),
      names: "wait_for_vif_plugged_event_during_hard_reboot",
    },
    {
      type: "integer",
      min: 1,
      since: "2023.1",
      names: "qemu_monitor_announce_self_count qemu_monitor_announce_self_interval",
    },
  ],
  upgrade_levels: [
    { type: "text", names: "baseapi compute conductor scheduler" },
    { type: "text", until: "2024.1", names: "cert" },
  ],
};
