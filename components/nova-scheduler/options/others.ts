/** The options of nova's other services. A scheduler has no use for them, but it reads each one when it starts. */
import { type Row, type Table, words } from "./table";

/** What every client of another OpenStack service has. */
const SESSION: readonly Row[] = [
  { type: "boolean", names: "collect_timing insecure split_loggers" },
  { type: "integer", names: "timeout" },
  { type: "text", names: "cafile certfile keyfile" },
];

/** What a client has that finds its service in the catalog. */
const CATALOG: readonly Row[] = [
  { type: "integer", names: "connect_retries status_code_retries" },
  { type: "list", names: "valid_interfaces" },
  { type: "number", names: "connect_retry_delay status_code_retry_delay" },
  { type: "text", names: "endpoint_override max_version min_version region_name service_name service_type version" },
  { type: "list", pattern: /^\d+$/, since: "2024.1", names: "retriable_status_codes" },
];

export const OTHER_OPTIONS: Table = {
  DEFAULT: [
    {
      type: "boolean",
      names: `allow_resize_to_same_host daemon flat_injected force_config_drive force_raw_images instance_usage_audit
        resize_fs_using_block_device resume_guests_state_on_host_boot source_is_ipv6 ssl_only use_cow_images
        use_rootwrap_daemon vif_plugging_is_fatal`,
    },
    {
      type: "integer",
      names: `heal_instance_info_cache_interval instance_delete_interval max_local_block_devices
        reclaim_instance_interval running_deleted_instance_poll_interval running_deleted_instance_timeout
        scheduler_instance_sync_interval shelved_offload_time shelved_poll_interval sync_power_state_interval
        sync_power_state_pool_size update_resources_interval volume_usage_poll_interval`,
    },
    { type: "integer", min: -1, names: "migrate_max_retries" },
    {
      type: "integer",
      min: 0,
      names: `block_device_allocate_retries block_device_allocate_retries_interval instance_build_timeout
        live_migration_retry_count max_concurrent_builds max_concurrent_live_migrations
        max_concurrent_snapshots network_allocate_retries password_length reboot_timeout rescue_timeout
        reserved_host_cpus reserved_host_disk_mb reserved_host_memory_mb resize_confirm_window shutdown_timeout
        timeout_nbd vif_plugging_timeout`,
    },
    { type: "integer", min: 1, names: "arq_binding_timeout maximum_instance_delete_attempts reimage_timeout_per_gb" },
    { type: "list", names: "compute_monitors config_dir non_inheritable_image_properties" },
    { type: "multi", names: "virt_mkfs" },
    { type: "multi", pattern: /^[^:,]+:[^,]*(,[^:,]+:[^,]*)*$/, names: "reserved_huge_pages" },
    { type: "number", min: 0, names: "cpu_allocation_ratio disk_allocation_ratio ram_allocation_ratio" },
    {
      type: "text",
      names: `cert compute_driver config_file console_host default_access_ip_network_name default_ephemeral_format
        default_schedule_zone injected_network_template instance_name_template instances_path key mkisofs_cmd
        my_block_storage_ip my_ip record rootwrap_config vcpu_pin_set web`,
    },
    { type: "text", choices: ["", "project", "global"], names: "osapi_compute_unique_server_name_scope" },
    { type: "text", choices: ["iso9660", "vfat"], names: "config_drive_format" },
    { type: "text", choices: ["none", "space"], names: "preallocate_images" },
    { type: "text", choices: ["ps2mouse", "usbtablet"], names: "pointer_model" },
    { type: "text", choices: words("reap log shutdown noop"), names: "running_deleted_instance_action" },
    { type: "text", pattern: /^(hour|month|day|year)(@([0-9]+))?$/, names: "instance_usage_audit_period" },
    { type: "integer", min: 0, max: 65535, until: "2025.2", names: "metadata_listen_port osapi_compute_listen_port" },
    { type: "integer", min: 1, until: "2025.2", names: "metadata_workers osapi_compute_workers" },
    {
      type: "list",
      choices: ["osapi_compute", "metadata"],
      since: "2024.1",
      until: "2025.2",
      names: "enabled_ssl_apis",
    },
    { type: "list", choices: ["osapi_compute", "metadata"], until: "2025.2", names: "enabled_apis" },
    { type: "list", until: "2024.1", names: "enabled_ssl_apis" },
    { type: "text", since: "2025.1", names: "my_shared_fs_storage_ip" },
    { type: "text", until: "2025.2", names: "metadata_listen osapi_compute_listen" },
  ],
  api: [
    {
      type: "boolean",
      names: `enable_instance_password instance_list_per_project_cells list_records_by_skipping_down_cells
        local_metadata_per_cell use_neutron_default_nets vendordata_dynamic_failure_fatal`,
    },
    { type: "integer", min: 0, names: "max_limit metadata_cache_expiration vendordata_dynamic_read_timeout" },
    { type: "integer", min: 100, names: "instance_list_cells_batch_fixed_size" },
    { type: "integer", min: 3, names: "vendordata_dynamic_connect_timeout" },
    { type: "list", names: "vendordata_dynamic_targets" },
    { type: "list", choices: ["StaticJSON", "DynamicJSON"], names: "vendordata_providers" },
    {
      type: "text",
      names: `compute_link_prefix config_drive_skip_versions dhcp_domain glance_link_prefix
        vendordata_dynamic_ssl_certfile vendordata_jsonfile_path`,
    },
    { type: "text", choices: ["distributed", "fixed"], names: "instance_list_cells_batch_strategy" },
    { type: "boolean", until: "2024.1", names: "use_forwarded_for" },
    { type: "text", choices: ["error", "warn", "ignore"], since: "2024.2", names: "response_validation" },
    { type: "text", choices: ["keystone", "noauth2"], until: "2025.2", names: "auth_strategy" },
    { type: "text", since: "2025.2", names: "neutron_default_project_id" },
    { type: "text", until: "2025.2", names: "neutron_default_tenant_id" },
  ],
  barbican: [
    ...SESSION,
    { type: "boolean", names: "send_service_user_token verify_ssl" },
    { type: "integer", names: "number_of_retries retry_delay" },
    { type: "text", names: "barbican_api_version barbican_region_name verify_ssl_path" },
    { type: "text", choices: ["public", "internal", "admin"], names: "barbican_endpoint_type" },
    { type: "text", until: "2026.1", names: "auth_endpoint barbican_endpoint" },
    { type: "url", since: "2026.1", names: "auth_endpoint barbican_endpoint" },
  ],
  barbican_service_user: [...SESSION, { type: "text", names: "auth_section auth_type" }],
  cinder: [
    ...SESSION,
    { type: "boolean", names: "cross_az_attach debug" },
    { type: "integer", min: 0, names: "http_retries" },
    { type: "text", names: "auth_section auth_type endpoint_template os_region_name" },
    { type: "text", pattern: /^[\w-]+:\w*:.*$/, since: "2023.2", names: "catalog_info" },
    { type: "text", pattern: /^\w+:\w*:.*$/, until: "2023.2", names: "catalog_info" },
  ],
  compute: [
    { type: "boolean", names: "live_migration_wait_for_vif_plug packing_host_numa_cells_allocation_strategy" },
    { type: "integer", names: "consecutive_build_service_disable_threshold" },
    { type: "integer", min: -1, names: "max_disk_devices_to_attach" },
    { type: "integer", min: 0, names: "max_concurrent_disk_ops resource_provider_association_refresh" },
    { type: "integer", min: 1, names: "shutdown_retry_interval" },
    { type: "list", names: "image_type_exclude_list vmdk_allowed_types" },
    { type: "text", names: "cpu_dedicated_set cpu_shared_set provider_config_location" },
    { type: "integer", min: 1, since: "2023.2", names: "sharing_providers_max_uuids_per_request" },
  ],
  conductor: [{ type: "integer", names: "workers" }],
  console: [
    { type: "list", names: "allowed_origins" },
    { type: "text", names: "ssl_ciphers" },
    { type: "text", choices: words("default tlsv1_1 tlsv1_2 tlsv1_3"), names: "ssl_minimum_version" },
  ],
  consoleauth: [
    { type: "integer", min: 0, names: "token_ttl" },
    { type: "boolean", since: "2024.1", names: "enforce_session_timeout" },
  ],
  cyborg: [...SESSION, ...CATALOG],
  devices: [{ type: "list", names: "enabled_mdev_types" }],
  ephemeral_storage_encryption: [
    { type: "boolean", names: "enabled" },
    { type: "integer", min: 1, names: "key_size" },
    { type: "text", names: "cipher" },
    { type: "text", choices: ["luks"], since: "2024.1", names: "default_format" },
  ],
  glance: [
    ...SESSION,
    ...CATALOG,
    { type: "boolean", names: "debug enable_certificate_validation enable_rbd_download verify_glance_signatures" },
    { type: "integer", names: "rbd_connect_timeout" },
    { type: "integer", min: 0, names: "num_retries" },
    { type: "list", names: "api_servers default_trusted_certificate_ids" },
    { type: "text", names: "rbd_ceph_conf rbd_pool rbd_user" },
  ],
  guestfs: [{ type: "boolean", names: "debug" }],
  hyperv: [
    {
      type: "boolean",
      until: "2024.1",
      names: `config_drive_cdrom config_drive_inject_password enable_instance_metrics_collection enable_remotefx
        limit_cpu_features use_multipath_io`,
    },
    {
      type: "integer",
      min: 0,
      until: "2024.1",
      names: `mounted_disk_query_retry_count mounted_disk_query_retry_interval power_state_check_timeframe
        power_state_event_polling_interval volume_attach_retry_count volume_attach_retry_interval
        wait_soft_reboot_seconds`,
    },
    { type: "list", until: "2024.1", names: "iscsi_initiator_list" },
    { type: "number", until: "2024.1", names: "dynamic_memory_ratio" },
    { type: "text", until: "2024.1", names: "instances_path_share qemu_img_cmd vswitch_name" },
  ],
  image_cache: [
    { type: "boolean", names: "remove_unused_base_images" },
    { type: "integer", names: "remove_unused_original_minimum_age_seconds remove_unused_resized_minimum_age_seconds" },
    { type: "integer", min: -1, names: "manager_interval" },
    { type: "integer", min: 1, names: "precache_concurrency" },
    { type: "text", names: "subdirectory_name" },
  ],
  ironic: [
    ...SESSION,
    ...CATALOG,
    { type: "integer", min: 0, names: "api_max_retries api_retry_interval serial_console_state_timeout" },
    { type: "list", names: "peer_list" },
    { type: "text", names: "auth_section auth_type" },
    { type: "integer", min: 0, since: "2026.1", names: "vnc_console_state_timeout" },
    { type: "text", pattern: /^[a-zA-Z0-9_.-]*$/, since: "2023.2", names: "conductor_group" },
    { type: "text", pattern: /^[a-zA-Z0-9_.-]*$/, until: "2023.2", names: "partition_key" },
    { type: "text", pattern: /^[a-zA-Z0-9_.-]+$/, since: "2024.1", names: "shard" },
  ],
  key_manager: [{ type: "text", names: "backend fixed_key" }],
  keystone: [
    ...SESSION,
    ...CATALOG,
    { type: "text", since: "2023.2", until: "2025.1", names: "auth_section auth_type" },
  ],
  libvirt: [
    {
      type: "boolean",
      names: `inject_key inject_password iser_use_multipath live_migration_permit_auto_converge
        live_migration_permit_post_copy live_migration_tunnelled live_migration_with_native_tls
        snapshot_compression sparse_logical_volumes swtpm_enabled use_virtio_for_bridges volume_use_multipath`,
    },
    { type: "host", names: "live_migration_inbound_addr" },
    {
      type: "integer",
      names: `images_rbd_glance_copy_poll_interval images_rbd_glance_copy_timeout live_migration_bandwidth
        mem_stats_period_seconds num_aoe_discover_tries num_iser_scan_tries num_nvme_discover_tries
        num_volume_scan_tries rbd_connect_timeout realtime_scheduler_priority wait_soft_reboot_seconds`,
    },
    { type: "integer", choices: ["256", "512", "1024"], names: "rx_queue_size tx_queue_size" },
    { type: "integer", min: -2, names: "inject_partition" },
    {
      type: "integer",
      min: 0,
      names: `file_backed_memory live_migration_completion_timeout num_memory_encrypted_guests
        rbd_destroy_volume_retries rbd_destroy_volume_retry_interval volume_clear_size`,
    },
    { type: "integer", min: 0, max: 28, names: "num_pcie_ports" },
    { type: "integer", min: 1, names: "device_detach_attempts device_detach_timeout max_queues" },
    { type: "integer", min: 100, names: "live_migration_downtime" },
    { type: "integer", min: 3, names: "live_migration_downtime_delay live_migration_downtime_steps" },
    {
      type: "list",
      names: `cpu_model_extra_flags cpu_models disk_cachemodes enabled_perf_events gid_maps hw_machine_type
        pmem_namespaces uid_maps vzstorage_mount_opts`,
    },
    {
      type: "text",
      names: `connection_uri disk_prefix images_rbd_ceph_conf images_rbd_glance_store_name images_rbd_pool
        images_volume_group iscsi_iface live_migration_scheme live_migration_uri nfs_mount_options
        nfs_mount_point_base quobyte_client_cfg quobyte_mount_point_base rbd_secret_uuid rbd_user
        rescue_image_id rescue_kernel_id rescue_ramdisk_id rng_dev_path smbfs_mount_options
        smbfs_mount_point_base snapshots_directory swtpm_group swtpm_user vzstorage_cache_path
        vzstorage_log_path vzstorage_mount_group vzstorage_mount_perms vzstorage_mount_point_base
        vzstorage_mount_user`,
    },
    { type: "text", choices: ["abort", "force_complete"], names: "live_migration_timeout_action" },
    { type: "text", choices: ["ignore", "unmap"], names: "hw_disk_discard" },
    { type: "text", choices: ["ssh", "rsync"], names: "remote_filesystem_transport" },
    { type: "text", choices: ["zero", "shred", "none"], names: "volume_clear" },
    { type: "text", choices: words("host-model host-passthrough custom none"), names: "cpu_mode" },
    { type: "text", choices: words("kvm lxc qemu parallels"), names: "virt_type" },
    { type: "text", choices: words("none os hardware auto unique"), names: "sysinfo_serial" },
    { type: "text", choices: words("raw flat qcow2 lvm rbd ploop default"), names: "images_type" },
    { type: "text", choices: words("raw qcow2 vmdk vdi"), names: "snapshot_image_format" },
    { type: "boolean", since: "2023.1", names: "cpu_power_management" },
    { type: "boolean", since: "2025.1", names: "volume_enforce_multipath" },
    { type: "boolean", since: "2026.1", names: "use_default_aio_mode_for_volumes" },
    { type: "integer", min: 0, since: "2023.2", names: "tb_cache_size" },
    { type: "integer", since: "2026.1", names: "live_migration_parallel_connections" },
    { type: "list", since: "2025.1", names: "ceph_mount_options" },
    { type: "list", since: "2026.1", names: "supported_tpm_secret_security" },
    { type: "text", choices: ["cpu_state", "governor"], since: "2023.1", names: "cpu_power_management_strategy" },
    { type: "text", since: "2023.1", names: "cpu_power_governor_high cpu_power_governor_low" },
    { type: "text", since: "2024.1", names: "migration_inbound_addr" },
    { type: "text", since: "2025.1", names: "ceph_mount_point_base" },
  ],
  manila: [
    { type: "boolean", since: "2025.1", names: "collect_timing insecure split_loggers" },
    {
      type: "integer",
      since: "2025.1",
      names: "connect_retries share_apply_policy_timeout status_code_retries timeout",
    },
    { type: "list", pattern: /^\d+$/, since: "2025.1", names: "retriable_status_codes" },
    { type: "list", since: "2025.1", names: "valid_interfaces" },
    { type: "number", since: "2025.1", names: "connect_retry_delay status_code_retry_delay" },
    {
      type: "text",
      since: "2025.1",
      names: `auth_section auth_type cafile certfile endpoint_override keyfile max_version min_version region_name
        service_name service_type version`,
    },
  ],
  mks: [
    { type: "boolean", names: "enabled" },
    { type: "url", pattern: /^(http|https):/, names: "mksproxy_base_url" },
  ],
  neutron: [
    ...SESSION,
    ...CATALOG,
    { type: "boolean", names: "service_metadata_proxy" },
    { type: "integer", min: 0, names: "extension_sync_interval http_retries" },
    { type: "list", names: "physnets" },
    { type: "text", names: "auth_section auth_type default_floating_pool metadata_proxy_shared_secret ovs_bridge" },
  ],
  oslo_policy: [
    { type: "boolean", names: "enforce_new_defaults enforce_scope remote_ssl_verify_server_crt" },
    { type: "multi", names: "policy_dirs" },
    {
      type: "text",
      names: `policy_default_rule policy_file remote_ssl_ca_crt_file remote_ssl_client_crt_file
        remote_ssl_client_key_file`,
    },
    { type: "text", choices: ["application/x-www-form-urlencoded", "application/json"], names: "remote_content_type" },
    { type: "number", min: 0, since: "2025.1", names: "remote_timeout" },
  ],
  oslo_reports: [
    { type: "integer", names: "file_event_handler_interval" },
    { type: "text", names: "file_event_handler log_dir" },
  ],
  oslo_versionedobjects: [{ type: "boolean", names: "fatal_exception_format_errors" }],
  pci: [
    { type: "boolean", names: "report_in_placement" },
    { type: "multi", names: "alias device_spec" },
  ],
  profiler: [
    { type: "boolean", names: "enabled filter_error_trace trace_sqlalchemy" },
    { type: "integer", names: "es_scroll_size" },
    { type: "number", names: "socket_timeout" },
    { type: "text", names: "connection_string es_doc_type es_scroll_time hmac_keys sentinel_service_name" },
  ],
  rdp: [
    { type: "boolean", until: "2024.1", names: "enabled" },
    { type: "url", pattern: /^(http|https):/, until: "2024.1", names: "html5_proxy_base_url" },
  ],
  serial_console: [
    { type: "boolean", names: "enabled" },
    { type: "integer", min: 0, max: 65535, names: "serialproxy_port" },
    { type: "text", names: "proxyclient_address serialproxy_host" },
    { type: "text", pattern: /^\d+:\d+$/, names: "port_range" },
    { type: "url", names: "base_url" },
  ],
  service_user: [
    ...SESSION,
    { type: "boolean", names: "send_service_user_token" },
    { type: "text", names: "auth_section auth_type" },
  ],
  spice: [
    { type: "boolean", names: "agent_enabled enabled" },
    { type: "host", names: "html5proxy_host" },
    { type: "integer", min: 0, max: 65535, names: "html5proxy_port" },
    { type: "text", names: "server_listen server_proxyclient_address" },
    { type: "url", names: "html5proxy_base_url" },
    { type: "boolean", since: "2023.1", names: "playback_compression" },
    { type: "boolean", since: "2024.2", names: "require_secure" },
    { type: "text", choices: ["auto", "never", "always"], since: "2023.1", names: "jpeg_compression zlib_compression" },
    { type: "text", choices: ["filter", "all", "off"], since: "2023.1", names: "streaming_mode" },
    { type: "text", choices: words("auto_glz auto_lz quic glz lz off"), since: "2023.1", names: "image_compression" },
    { type: "url", since: "2025.1", names: "spice_direct_proxy_base_url" },
  ],
  vault: [
    { type: "boolean", names: "use_ssl" },
    { type: "text", names: "approle_role_id approle_secret_id kv_mountpoint namespace root_token_id ssl_ca_crt_file" },
    { type: "boolean", until: "2024.2", names: "collect_timing insecure split_loggers" },
    { type: "integer", choices: ["1", "2"], since: "2026.1", names: "kv_version" },
    { type: "integer", until: "2024.2", names: "timeout" },
    { type: "integer", until: "2026.1", names: "kv_version" },
    { type: "number", since: "2024.2", names: "timeout" },
    { type: "text", since: "2023.2", names: "kv_path" },
    { type: "text", until: "2024.2", names: "cafile certfile keyfile" },
    { type: "text", until: "2026.1", names: "vault_url" },
    { type: "url", pattern: /^(http|https):/, since: "2026.1", names: "vault_url" },
  ],
  vendordata_dynamic_auth: [...SESSION, { type: "text", names: "auth_section auth_type" }],
  vmware: [
    { type: "boolean", names: "insecure pbm_enabled use_linked_clone" },
    { type: "host", names: "host_ip" },
    { type: "integer", min: 0, names: "api_retry_count console_delay_seconds maximum_objects vnc_port_total" },
    { type: "integer", min: 0, max: 65535, names: "host_port vnc_port" },
    { type: "integer", min: 10, names: "connection_pool_size" },
    { type: "number", names: "task_poll_interval" },
    {
      type: "text",
      names: `ca_file cache_prefix cluster_name datastore_regex host_password host_username integration_bridge
        pbm_default_policy pbm_wsdl_location serial_log_dir serial_port_service_uri vnc_keymap`,
    },
    { type: "url", pattern: /^(telnet|telnets):/, names: "serial_port_proxy_uri" },
  ],
  vnc: [
    { type: "boolean", names: "enabled" },
    { type: "host", names: "server_listen server_proxyclient_address" },
    { type: "integer", min: 0, max: 65535, names: "novncproxy_port" },
    { type: "list", choices: ["none", "vencrypt"], names: "auth_schemes" },
    { type: "text", names: "novncproxy_host vencrypt_ca_certs vencrypt_client_cert vencrypt_client_key" },
    { type: "url", names: "novncproxy_base_url" },
  ],
  wsgi: [
    { type: "text", names: "api_paste_config secure_proxy_ssl_header" },
    { type: "boolean", until: "2025.2", names: "keep_alive" },
    {
      type: "integer",
      min: 0,
      until: "2025.2",
      names: "client_socket_timeout default_pool_size max_header_line tcp_keepidle",
    },
    { type: "text", until: "2025.2", names: "ssl_ca_file ssl_cert_file ssl_key_file wsgi_log_format" },
  ],
  zvm: [
    { type: "integer", names: "reachable_timeout" },
    { type: "text", names: "ca_file image_tmp_path" },
    { type: "url", names: "cloud_connector_url" },
  ],
};
