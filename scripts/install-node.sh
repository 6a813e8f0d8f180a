#!/bin/sh
# Makes sure that there is an npm, from which the tests and linters get their tools.
set -eu

if command -v npm >/dev/null; then exit 0; fi
if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends nodejs npm
else
  echo "The tests need Node.js 20 or later. Install it with your system's package manager, and run this again." >&2
  exit 1
fi
