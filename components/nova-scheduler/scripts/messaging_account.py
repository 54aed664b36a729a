"""Creates or retires the scheduler's account in RabbitMQ, through its management API."""

from urllib.parse import quote

import accounts
import requests


class Broker:
    def __init__(self, args, admin):
        self.args = args
        # Requests would encode text as Latin-1.
        self.auth = (admin.username.encode(), admin.password.encode())

    def request(self, method, *path, body=None):
        """Asks the first server that answers, since a cluster shares its users. A 404 is the caller's to judge."""
        route = "/".join(quote(part, safe="") for part in path)
        for url in self.args.url:
            try:
                response = requests.request(
                    method,
                    f"{url.rstrip('/')}/api/{route}",
                    json=body,
                    auth=self.auth,
                    verify=self.args.ca or True,
                    cert=self.args.cert and (self.args.cert, self.args.key),
                    timeout=accounts.TIMEOUT_SECONDS,
                )
            except (requests.ConnectionError, requests.Timeout) as error:
                print(f"{url} did not answer: {error}", flush=True)
                continue
            if response.status_code == 401:
                raise accounts.Refused("RabbitMQ refused the login in adminSecret, or it lacks the tag administrator.")
            if response.status_code != 404 or method == "PUT":
                response.raise_for_status()
            return response
        raise accounts.Refused("No management API answered. Enable rabbitmq_management, or set managementUrl.")

    def create(self, account):
        if not self.request("GET", "vhosts", self.args.vhost).ok:
            raise accounts.Refused(f"RabbitMQ has no virtual host {self.args.vhost}. Name the one that nova uses.")
        self.request("PUT", "users", account.username, body={"password": account.password, "tags": ""})
        rights = {"configure": ".*", "write": ".*", "read": ".*"}
        self.request("PUT", "permissions", self.args.vhost, account.username, body=rights)

    def users(self):
        return [user["name"] for user in self.request("GET", "users").json()]

    def drop(self, user):
        self.request("DELETE", "users", user)


if __name__ == "__main__":
    flags = accounts.parser(__doc__)
    flags.add_argument("--url", action="append", required=True)
    flags.add_argument("--vhost", required=True)
    accounts.run(Broker, flags.parse_args())
