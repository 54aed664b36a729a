"""Passes while start.py keeps reporting that the agent is healthy."""

import sys
import time
from pathlib import Path

REPORT = Path("/tmp/flotilla-health")
HEALTHY = "healthy"
STALE_SECONDS = 60

if __name__ == "__main__":
    if not REPORT.exists():
        sys.exit("The agent has not logged in.")
    if time.time() - REPORT.stat().st_mtime > STALE_SECONDS:
        sys.exit("The agent's event loop is stuck.")
    state = REPORT.read_text()
    sys.exit(0 if state == HEALTHY else state)
