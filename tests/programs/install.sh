#!/usr/bin/env bash
# Installs the Debian packages that the program tests run, as listed in each suite's packages.txt. Needs root.
set -euo pipefail
cd "$(dirname "$0")"

if ! command -v dpkg-query >/dev/null; then
  echo "The program tests run Debian 12's packages. Run them there, or in the container node:20-bookworm." >&2
  exit 1
fi
if [ "$(id -u)" != 0 ]; then
  echo "The program tests install Debian packages and make namespaces. Run them as root." >&2
  exit 1
fi

mapfile -t packages < <(grep -hv '^\(#\|$\)' ./*/packages.txt | sort -u)
missing=()
for package in "${packages[@]}"; do
  [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
done
[ "${#missing[@]}" -gt 0 ] || exit 0

# The tests start their own servers on loopback, so no package may start its daemon.
policy=/usr/sbin/policy-rc.d
if [ ! -e "$policy" ]; then
  printf '#!/bin/sh\nexit 101\n' >"$policy"
  chmod +x "$policy"
  trap 'rm -f "$policy"' EXIT
fi
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
