#!/usr/bin/env bash
# A tour of cogd on a simulated course. It needs cogd on PATH. It leaves nothing behind but the
# course "demo" in the data folder that its argument names, where it replaces an earlier one.
# On a terminal, it leaves the console running until Ctrl-C.
set -euo pipefail
data=$(realpath -m "${1:-cogd-demo}")

# Settings meant for a real installation must not reach the demo's commands.
for name in "${!COGD_@}"; do
  [[ $name == COGD_POSTGRES_BIN ]] || unset "$name"
done

texts=$(dirname "$(realpath "$0")")/demo_texts.awk
folder=$(mktemp -d)
chmod 755 "$folder" # Under root, Postgres runs as nobody.
cd "$folder"
server=
clean_up() {
  if [[ -n $server ]] && kill "$server" 2>/dev/null; then wait "$server" || true; fi
  rm -rf "$folder"
}
trap clean_up EXIT

heading() { printf '\n== %s\n' "$*"; }

show() {
  echo "\$ $*"
  "$@"
}

heading "Starting the service on its embedded Postgres"
: >server.log
cogd serve --data-dir "$data" --listen 127.0.0.1:0 --metrics-listen 127.0.0.1:0 \
  --http-listen 127.0.0.1:0 2>>server.log &
server=$!
until address=$(grep -oP 'listening on \K.*' server.log); do
  kill -0 "$server" 2>/dev/null || { cat server.log >&2 && exit 1; }
  sleep 0.1
done
echo "It listens on $address."
export COGD_SERVER=$address COGD_COURSE=demo
if [[ $(cogd courses list --format csv) == *$'\n'demo,* ]]; then
  cogd courses delete --yes
fi

heading "Loading a simulated course of students who learn, with labels on a tenth of its exercises"
cogd simulate --out . --learning --until now --students 300 --answers-per-student 150
awk -F, -f "$texts" truth/labels.csv >exercises.csv
show cogd import --concepts concepts.csv --labels labels.csv --exercises exercises.csv \
  --responses responses.csv
{
  echo group_id,group_name,student_id
  printf '7b,Class 7b,student-%03d\n' {1..28}
} >groups.csv
show cogd groups import --groups groups.csv

heading "Training"
show cogd train --wait

# The first answer that the simulation held back: the model has not seen it.
IFS=, read -r student exercise score _ < <(sed -n 2p truth/responses.csv)

heading "What $student knows"
show cogd proficiency --student "$student"

heading "Inferred labels beside the truth"
cogd exercises --format csv | awk -F, '
  BEGIN { row = "%-14s %-16s %-12s %s\n"; printf row, "exercise_id", "inferred", "probability", "truth" }
  NR == FNR { truth[$1] = $2; next }
  $4 == "inferred" && !seen[$1]++ {
    if (++count <= 8) printf row, $1, $2, $3, truth[$1]
    hits += ($2 == truth[$1])
  }
  END { printf "%d of %d unlabelled exercises got their true concept.\n", hits, count }
' truth/labels.csv -

heading "How $student will score on $exercise"
printf 'student_id,exercise_id\n%s,%s\n' "$student" "$exercise" >pair.csv
show cogd predict --pairs pair.csv

concept=$(grep "^$exercise," truth/labels.csv | cut -d, -f2)
heading "$student scores $score on it, and the diagnosis of $concept moves with no retraining"
printf 'student_id,exercise_id,score,occurred_at\n%s,%s,%s,%s\n' "$student" "$exercise" "$score" \
  "$(date --utc --iso-8601=seconds)" >answer.csv
show cogd import --responses answer.csv
show cogd proficiency --student "$student"

heading "How the proficiency of $student in $concept has changed"
show cogd history --student "$student" --concept "$concept" --max-points 8

if [[ -t 1 ]]; then
  heading "The console is running. Press Ctrl-C to stop it."
  echo "Open $(grep -oP 'HTTP at \K.*' server.log)/#/course/demo/group/7b"
  trap : INT
  wait "$server" || true
fi

heading "To see this course in the console later, start the service again"
printf '%q serve --data-dir %q --http-listen 127.0.0.1:8080\n' "$(realpath "$(type -P cogd)")" "$data"
echo "Then open http://127.0.0.1:8080/#/course/demo"
