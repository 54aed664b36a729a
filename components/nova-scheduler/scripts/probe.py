"""The scheduler's health probes. Flags other than ours name nova's configuration.

startup    passes once the scheduler answers a ping.
readiness  passes if it answers a ping and Placement answers its account.
liveness   fails only if the broker takes a ping and the scheduler stays silent: no restart mends anything else.
"""

import argparse
import os
import signal
import time


class Probe:
    def __init__(self, kind, deadline):
        self.kind = kind
        self.ends = time.monotonic() + deadline
        self.step = "start-up"
        signal.signal(signal.SIGALRM, lambda *_: self.fail("no connection in time: it is down or refuses the login"))
        signal.alarm(deadline)

    def seconds_left(self):
        return self.ends - time.monotonic()

    def end(self, message, status):
        print(message, flush=True)
        # The messaging library's threads would keep the process alive.
        os._exit(status)

    def fail(self, reason):
        self.end(f"{self.step}: {reason}", 0 if self.kind == "liveness" else 1)

    def run(self, config_flags):
        # Imported once the alarm is set, because on a busy node loading takes much of the time.
        import health

        health.silence_libraries()
        health.keep_apart(f"probe-{self.kind}")
        try:
            self.step = "configuration"
            conf = health.light_config(config_flags)
            if self.kind == "readiness":
                self.step = "Placement"
                health.read_placement(conf, self.seconds_left() / 2)
            self.step = "RabbitMQ"
            health.ping(conf, self.seconds_left() / 2)
        except health.Silent as error:
            self.end(f"scheduler: {error}", 1)
        except Exception as error:
            self.fail(health.describe(error))
        self.end("ok", 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("kind", choices=["startup", "readiness", "liveness"])
    parser.add_argument("--deadline", type=int, required=True)
    args, config_flags = parser.parse_known_args()
    Probe(args.kind, args.deadline).run(config_flags)


if __name__ == "__main__":
    main()
