#!/usr/bin/env bash
# Checks the console against types that it generates from the protos. Needs npm and protoc on PATH.
set -euo pipefail
cd "$(dirname "$0")"

npm ci --loglevel error
PATH=$PWD/node_modules/.bin:$PATH
rm -rf generated
mkdir generated
protoc --proto_path=../proto --es_out=generated --es_opt=target=dts,json_types=true \
  ../proto/cogd/v1/*.proto ../proto/cogd/report/v1/*.proto
tsc
