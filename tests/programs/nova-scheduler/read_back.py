"""Reads configuration as nova does. Takes a JSON list of cases on standard input, and prints a list of results."""

import json
import sys
import tempfile
from pathlib import Path

import kombu
from kombu.utils.url import parse_url
from oslo_config import cfg
from oslo_messaging import TransportURL
from oslo_messaging._drivers.impl_rabbit import Connection
from sqlalchemy.engine import make_url


def database(text):
    url = make_url(text)
    return [url.username, url.password, url.host, url.port, url.database]


def brokers(conf):
    """Follows the URL through the driver, which writes it again, and kombu, which parses that."""
    url = TransportURL.parse(conf)
    driver = Connection.__new__(Connection)
    joined = ";".join(driver._transform_transport_url(url, host) for host in url.hosts)
    parts = [parse_url(each) for each in kombu.Connection(joined).alt or [joined]]
    return [[part[key] for key in ("userid", "password", "hostname", "port", "virtual_host")] for part in parts]


def read(case, folder):
    conf = cfg.ConfigOpts()
    conf.register_opt(cfg.StrOpt("host", default="the-host"))
    conf.register_opts([cfg.StrOpt("text"), cfg.ListOpt("list"), cfg.MultiStrOpt("multi")], "custom")
    conf.register_opts([cfg.StrOpt("username"), cfg.StrOpt("password")], "placement")
    for group in ("database", "api_database"):
        conf.register_opt(cfg.StrOpt("connection"), group)
    (folder / "nova.conf").write_text(case["conf"], encoding="utf-8")
    (folder / "snippets" / "50-account.conf").write_text(case.get("snippet", ""), encoding="utf-8")
    conf(["--config-file", str(folder / "nova.conf"), "--config-dir", str(folder / "snippets")])
    return {
        "custom": lambda: dict(conf.custom),
        "placement": lambda: [conf.placement.username, conf.placement.password],
        "database": lambda: [database(conf.api_database.connection), database(conf.database.connection)],
        "messaging": lambda: brokers(conf),
    }[case["read"]]()


def attempt(case, folder):
    try:
        return read(case, folder)
    except Exception as error:
        return f"failed: {error!r}"


with tempfile.TemporaryDirectory() as name:
    (Path(name) / "snippets").mkdir()
    json.dump([attempt(case, Path(name)) for case in json.load(sys.stdin)], sys.stdout)
