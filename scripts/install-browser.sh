#!/bin/sh
# Makes sure that the browser tests have a Chromium. The argument is a Python that has Playwright.
set -eu

for name in chromium chromium-browser google-chrome google-chrome-stable; do
  if command -v "$name" >/dev/null; then exit 0; fi
done
if [ "$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-noto-cjk
else
  "$1" -m playwright install chromium
fi
