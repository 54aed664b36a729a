"""Creates or retires the account in Keystone with which the scheduler reads Placement."""

import accounts
from keystoneauth1 import exceptions
from keystoneauth1.identity import v3
from keystoneauth1.session import Session

# Nobody is there to change this password when a policy for people asks for it.
SERVICE_OPTIONS = {
    "ignore_change_password_upon_first_use": True,
    "ignore_password_expiry": True,
    "ignore_lockout_failure_attempts": True,
}


class Keystone:
    def __init__(self, args, admin):
        self.args = args
        self.url = args.auth_url.rstrip("/").removesuffix("/v3") + "/v3"
        self.admin = self.session(admin, args.admin_domain, args.admin_project, args.admin_domain)
        self.domain = self.id_of("domain", args.user_domain)

    def session(self, login, user_domain, project, project_domain):
        auth = v3.Password(
            self.url,
            username=login.username,
            password=login.password,
            user_domain_name=user_domain,
            project_name=project,
            project_domain_name=project_domain,
        )
        cert = self.args.cert and (self.args.cert, self.args.key)
        return Session(auth=auth, verify=self.args.ca or True, cert=cert, timeout=accounts.TIMEOUT_SECONDS)

    def find(self, kind, **query):
        return self.admin.get(f"{self.url}/{kind}s", params=query).json()[f"{kind}s"]

    def id_of(self, kind, name, **query):
        found = self.find(kind, name=name, **query)
        if not found:
            raise accounts.Refused(f"Keystone has no {kind} {name}. Create it, or name another under placement.")
        return found[0]["id"]

    def accepts(self, account):
        try:
            self.session(account, self.args.user_domain, self.args.project, self.args.project_domain).get_token()
        except exceptions.Unauthorized:
            return False
        return True

    def create(self, account):
        project = self.id_of("project", self.args.project, domain_id=self.id_of("domain", self.args.project_domain))
        roles = [self.id_of("role", role) for role in self.args.role]
        if not self.find("user", name=account.username, domain_id=self.domain):
            user = {
                "name": account.username,
                "password": account.password,
                "domain_id": self.domain,
                "description": "A nova-scheduler deployed by Flotilla",
                "options": SERVICE_OPTIONS,
            }
            self.admin.post(f"{self.url}/users", json={"user": user})
        user_id = self.id_of("user", account.username, domain_id=self.domain)
        for role in roles:
            self.admin.put(f"{self.url}/projects/{project}/users/{user_id}/roles/{role}")
        # Setting a password, even the same one, revokes the tokens of the running pods.
        if not self.accepts(account):
            self.admin.patch(f"{self.url}/users/{user_id}", json={"user": {"password": account.password}})

    def users(self):
        return [user["name"] for user in self.find("user", domain_id=self.domain, name__startswith="nova_sched_")]

    def drop(self, user):
        for found in self.find("user", name=user, domain_id=self.domain):
            self.admin.delete(f"{self.url}/users/{found['id']}")


if __name__ == "__main__":
    flags = accounts.parser(__doc__)
    for flag in ("auth-url", "admin-project", "admin-domain", "user-domain", "project", "project-domain"):
        flags.add_argument(f"--{flag}", required=True)
    flags.add_argument("--role", action="append", required=True)
    accounts.run(Keystone, flags.parse_args())
