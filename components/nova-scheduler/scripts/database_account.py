"""Creates or retires the scheduler's account in MariaDB or MySQL."""

import accounts
import pymysql


class Database:
    def __init__(self, args, admin):
        self.args = args
        self.admin = admin

    def execute(self, statement, *values):
        """Connects each time, since a proxy may close a connection that idles through the retirement's pause."""
        tls = {part: getattr(self.args, part) for part in ("ca", "cert", "key") if getattr(self.args, part)}
        connection = pymysql.connect(
            host=self.args.host,
            port=self.args.port,
            user=self.admin.username,
            # PyMySQL would encode text as Latin-1.
            password=self.admin.password.encode(),
            ssl=tls or None,
            read_timeout=accounts.TIMEOUT_SECONDS,
        )
        with connection, connection.cursor() as cursor:
            cursor.execute(statement, values)
            return [row[0] for row in cursor.fetchall()]

    def create(self, account):
        # A grant on a mistyped name would succeed.
        missing = set(self.args.database) - set(self.execute("SHOW DATABASES"))
        if missing:
            raise accounts.Refused(f"The server has no database {', '.join(sorted(missing))}. Check the names.")
        self.execute("CREATE USER IF NOT EXISTS %s@'%%' IDENTIFIED BY %s", *account)
        self.execute("ALTER USER %s@'%%' IDENTIFIED BY %s", *account)
        for name in self.args.database:
            # In a grant, an underscore matches any character.
            exact = name.replace("_", r"\_")
            self.execute(f"GRANT SELECT, INSERT, UPDATE, DELETE ON `{exact}`.* TO %s@'%%'", account.username)

    def users(self):
        return self.execute("SELECT User FROM mysql.user WHERE Host = '%%'")

    def drop(self, user):
        self.execute("DROP USER IF EXISTS %s@'%%'", user)


if __name__ == "__main__":
    flags = accounts.parser(__doc__)
    flags.add_argument("--host", required=True)
    flags.add_argument("--port", type=int, required=True)
    flags.add_argument("--database", action="append", required=True)
    accounts.run(Database, flags.parse_args())
