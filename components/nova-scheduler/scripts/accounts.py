"""What the account Jobs share. Each backend's script supplies a class with `create`, `users` and `drop`.

create  makes the account and gives it its rights. It may run any number of times.
retire  drops this installation's earlier accounts, and never anybody else's.
"""

import argparse
import re
import sys
import time
from pathlib import Path
from typing import NamedTuple

LOGINS = Path("/etc/flotilla")
GENERATED_NAME = re.compile(r"nova_sched_(?P<owner>[0-9a-f]{8})_(?P<generation>\d+)_[0-9a-f]{4}")
TIMEOUT_SECONDS = 30


class Refused(Exception):
    """Says what the user must mend."""


class Login(NamedTuple):
    username: str
    password: str


def read_login(name):
    # A Secret made with --from-file usually ends in a line break that is no part of the value.
    return Login(*((LOGINS / name / key).read_text(encoding="utf-8-sig").rstrip("\n") for key in Login._fields))


def outdated(current, users, keep_previous):
    own = GENERATED_NAME.fullmatch(current)
    matches = (GENERATED_NAME.fullmatch(user) for user in users if user != current)
    others = {match[0]: int(match["generation"]) for match in matches if match and match["owner"] == own["owner"]}
    if not keep_previous:
        return sorted(others)
    previous = max((generation for generation in others.values() if generation < int(own["generation"])), default=0)
    return sorted(user for user, generation in others.items() if generation < previous)


def retire(backend, account, args):
    users = backend.users()
    if account.username not in users:
        raise Refused(f"{account.username} does not exist, so the accounts before it stay.")
    # Chosen before the pause, so that an account which a later rotation makes meanwhile is safe.
    old = outdated(account.username, users, args.keep == "previous")
    if old:
        print(f"Giving the old pods {args.after} s to finish.", flush=True)
        time.sleep(args.after)
    for user in old:
        backend.drop(user)
        print(f"Dropped {user}.")


def parser(description):
    flags = argparse.ArgumentParser(description=description, allow_abbrev=False)
    flags.add_argument("action", choices=["create", "retire"])
    flags.add_argument("--keep", choices=["previous", "none"], default="previous")
    flags.add_argument("--after", type=int, default=0, help="seconds to wait before dropping an account")
    for tls_file in ("--ca", "--cert", "--key"):
        flags.add_argument(tls_file)
    return flags


def run(backend_class, args):
    admin, account = read_login("admin"), read_login("account")
    try:
        backend = backend_class(args, admin)
        if args.action == "create":
            backend.create(account)
            print(f"{account.username} is ready.")
        else:
            retire(backend, account, args)
    except Exception as error:
        message = str(error) if isinstance(error, Refused) else f"{type(error).__name__}: {error}"
        # A server may quote the request that it refuses.
        sys.exit(message.replace(account.password, "***").replace(admin.password, "***"))
