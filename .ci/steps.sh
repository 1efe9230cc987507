# shellcheck shell=bash
# Timed steps that can run side by side, for .ci/run.

step_times=$(mktemp)
trap 'rm "$step_times"' EXIT

# Runs a command, and leaves its exit status in $status. A function ends at its first failure, which
# it would not do on the left of ||.
attempt() {
  set +e
  (
    set -e
    "$@"
  )
  status=$?
  set -e
}

# step NAME COMMAND...
step() {
  local name=$1 start=$SECONDS outcome=passed
  shift
  echo "Starting: $name"
  attempt "$@"
  ((status == 0)) || outcome=FAILED
  printf '%-16s %s in %4d s\n' "$name" $outcome $((SECONDS - start)) | tee -a "$step_times"
  return $status
}

# Shows the output of a command only if it fails, and then in one piece.
quietly() {
  local log
  log=$(mktemp)
  attempt "$@" >"$log" 2>&1
  ((status == 0)) || cat "$log"
  rm "$log"
  return $status
}

print_times() {
  printf '\n%s\nIn all: %d s\n' "$(<"$step_times")" $SECONDS
}

# side_by_side FUNCTION...
# Waits for all of them, and ends the run if one has failed.
side_by_side() {
  local each ids=() status=0
  for each in "$@"; do
    {
      trap - INT QUIT # A background job would ignore Ctrl-C.
      "$each"
    } &
    ids+=($!)
  done
  for each in "${ids[@]}"; do
    wait "$each" || status=1
  done
  if ((status != 0)); then
    print_times
    exit 1
  fi
}
