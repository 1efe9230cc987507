#!/usr/bin/env bash
# Writes cogd's Python stubs into a folder, for PYTHONPATH.
set -euo pipefail

out=${1:?usage: generate_stubs.sh FOLDER}
protos=$(dirname "$0")/../../proto
mkdir -p "$out"
python -m grpc_tools.protoc --proto_path="$protos" --python_out="$out" --pyi_out="$out" \
  --grpc_python_out="$out" "$protos"/cogd/v1/*.proto
