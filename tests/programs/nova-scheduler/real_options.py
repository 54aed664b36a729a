"""Sets nova up as its scheduler does. Prints its options, or what it makes of each nova.conf in a JSON list."""

import json
import logging
import sys
import tempfile

import nova.conf
import oslo_messaging
from keystoneauth1 import loading
from nova import config, objects, rpc
from nova.scheduler import filters, weights
from oslo_config import types
from oslo_reports import opts as reports
from oslo_service import periodic_task, service

CONF = nova.conf.CONF

TYPES = {
    types.Boolean: "boolean",
    types.Integer: "integer",
    types.Port: "integer",
    types.Float: "number",
    types.HostAddress: "host",
    types.HostDomain: "host",
    types.URI: "url",
    types.List: "list",
}


def register_options():
    """Each library adds its options when the scheduler first uses it. Nothing here connects."""
    config.parse_args(["nova-scheduler"], default_config_files=[], configure_db=False)
    objects.register_all()
    reports.set_defaults(CONF)
    target = oslo_messaging.Target(topic="scheduler", server="test")
    rpc.get_client(target)
    rpc.get_server(target, [])
    for _, options in service.list_opts() + periodic_task.list_opts():
        CONF.register_opts(options)
    CONF.register_opts(loading.get_auth_plugin_conf_options("password"), "placement")


def all_options():
    return [(group.name if group else "DEFAULT", info["opt"]) for info, group in CONF._all_opt_infos()]


def describe(section, option):
    choices = getattr(getattr(option.type, "item_type", option.type), "choices", None) or []
    former = {f"{old.group or section}.{old.name or option.dest}" for old in option.deprecated_opts}
    former = {name.replace("-", "_").replace("DATABASE", "database") for name in former}
    return {
        "type": "multi" if option.multi else TYPES.get(type(option.type), "text"),
        "min": getattr(option.type, "min", None),
        "max": getattr(option.type, "max", None),
        "choices": [str(choice) for choice in choices if choice is not None] or None,
        "anyCase": getattr(option.type, "ignore_case", False),
        "isSecret": option.secret,
        "former": sorted(former - {f"{section}.{option.dest}"}),
    }


def catalog():
    def paths(classes):
        return sorted({f"{each.__module__}.{each.__name__}" for each in classes})

    return {
        "options": {f"{section}.{option.dest}": describe(section, option) for section, option in all_options()},
        "filters": paths(filters.all_filters()),
        "weighers": paths(weights.all_weighers()),
        "enabled": CONF.filter_scheduler.enabled_filters,
    }


def attempt(text):
    """Reads every option, as oslo.service does at the start, and loads the classes."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        try:
            CONF(["--config-file", file.name], default_config_dirs=[])
            CONF.log_opt_values(logging.getLogger(), logging.DEBUG)
            weights.HostWeightHandler().get_matching_classes(CONF.filter_scheduler.weight_classes)
            return {"lockPath": CONF.oslo_concurrency.lock_path}
        # The options of the command line are read at once, and a bad one ends the program.
        except (Exception, SystemExit) as error:
            return {"failed": repr(error)}


register_options()
json.dump(catalog() if sys.argv[1] == "catalog" else [attempt(text) for text in json.load(sys.stdin)], sys.stdout)
