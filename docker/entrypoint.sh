#!/usr/bin/env bash
set -e
source /opt/micromouse/install/setup.bash
exec "$@"
