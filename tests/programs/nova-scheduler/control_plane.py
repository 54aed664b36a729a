"""Plays the rest of nova, with the control plane's own accounts in nova.conf.

set-up    makes the schemas, two cells whose URLs are templates, and one compute host.
schedule  asks for a host again and again, as a conductor does, and prints each outcome.
"""

import sys
import time
import uuid

import nova.conf
from nova import config, context, objects
from nova.cmd import manage
from nova.scheduler import rpcapi
from nova.scheduler.client import report

CONF = nova.conf.CONF
TEMPLATE = "mysql+pymysql://{username}:{password}@127.0.0.1/"


def set_up(admin):
    manage.ApiDbCommands().sync()
    cells = manage.CellV2Commands()
    cells.map_cell0(TEMPLATE + "nova_cell0")
    assert cells.create_cell("cell1", TEMPLATE + "nova", CONF.transport_url) == 0
    manage.DbCommands().sync()
    objects.Service(admin, host="compute-1", binary="nova-compute", topic="compute", report_count=0).create()
    sizes = {"vcpus": 64, "memory_mb": 65536, "local_gb": 1000, "free_disk_gb": 1000, "free_ram_mb": 65536}
    unused = {"vcpus_used": 0, "memory_mb_used": 0, "local_gb_used": 0, "disk_available_least": 1000}
    names = {"host": "compute-1", "hypervisor_hostname": "compute-1", "hypervisor_type": "fake", "cpu_info": "{}"}
    node = objects.ComputeNode(admin, uuid=str(uuid.uuid4()), hypervisor_version=1, **sizes, **unused, **names)
    node.supported_hv_specs, node.stats, node.metrics = [], {}, "[]"
    node.cpu_allocation_ratio = node.ram_allocation_ratio = node.disk_allocation_ratio = 1.0
    node.running_vms = node.current_workload = 0
    node.create()
    placement = report.SchedulerReportClient()
    placement.get_provider_tree_and_ensure_root(admin, node.uuid, "compute-1")
    inventory = {resource: {"total": 10**6} for resource in ("VCPU", "MEMORY_MB")}
    placement.set_inventory_for_provider(admin, node.uuid, inventory)


def request_for(admin, instance):
    flavor = objects.Flavor(vcpus=1, memory_mb=1, root_gb=0, ephemeral_gb=0, swap=0, extra_specs={})
    spec = objects.RequestSpec.from_components(admin, instance, {}, flavor, None, None, {}, None, None, project_id="p")
    spec.user_id = "u"
    return spec


def schedule(admin):
    scheduler = rpcapi.SchedulerAPI()
    while True:
        instance = str(uuid.uuid4())
        try:
            [[chosen, *_]] = scheduler.select_destinations(admin, request_for(admin, instance), [instance], True, True)
            print("placed on", chosen.service_host, flush=True)
        except Exception as error:
            print("failed:", repr(error), flush=True)
        time.sleep(0.5)


objects.register_all()
config.parse_args(["control-plane", "--config-file", "nova.conf"])
{"set-up": set_up, "schedule": schedule}[sys.argv[1]](context.get_admin_context())
