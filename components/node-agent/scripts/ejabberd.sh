#!/bin/sh
# Runs ejabberd with accounts that match the Secret, whatever the volume held before.
#
# When the passwords differ from those that the database was made with, it is made anew with every account in it, and
# only then does the server listen. Otherwise an agent that still has the old password would register again, and lock
# its successor out. The fingerprint is written last, so a start that is cut short is done again.
set -eu

files=$(dirname "$0")
database=$DATA_FOLDER/accounts
fingerprint=$(echo "$XMPP_DOMAIN $CLUSTER_NAME $CLUSTER_PASSWORD $NODE_PASSWORD" | sha256sum)

# Names are DNS names and passwords are letters and digits, so nothing needs escaping.
accounts() {
  echo "<server-data xmlns='urn:xmpp:pie:0'><host jid='$XMPP_DOMAIN'>"
  echo "<user name='$CLUSTER_NAME' password='$CLUSTER_PASSWORD'/>"
  while read -r node; do
    echo "<user name='$node' password='$NODE_PASSWORD'/>"
  done <"$files/nodes"
  echo "</host></server-data>"
}

if [ "$(cat "$database/fingerprint" 2>/dev/null)" != "$fingerprint" ]; then
  rm -f "$database/fingerprint"
  rm -rf "$database"
fi
# The image's ejabberdctl leaves a link in the last of these.
mkdir -p "$database" "$HOME/logs" "$HOME/database"

# The server and the first status query would otherwise race to make it.
rm -f "$HOME/.erlang.cookie"
(umask 077 && head -c 32 /dev/urandom | sha256sum | cut -c 1-64 >"$HOME/.erlang.cookie")

cat "$files/ejabberd.yml" >"$EJABBERD_CONFIG_PATH"
ejabberdctl --spool "$database" --logs "$HOME/logs" foreground &
server=$!
trap 'ejabberdctl stop; wait "$server"; exit 0' TERM

until ejabberdctl status >/dev/null; do
  kill -0 "$server"
  sleep 1
done

if [ ! -e "$database/fingerprint" ]; then
  accounts >"$HOME/accounts.xml"
  ejabberdctl import_piefxis "$HOME/accounts.xml"
  rm "$HOME/accounts.xml"
  echo "$fingerprint" >"$database/fingerprint"
  echo "Made the accounts anew."
fi

cat "$files/listen.yml" >>"$EJABBERD_CONFIG_PATH"
ejabberdctl reload_config
echo "Ready for agents."
wait "$server"
