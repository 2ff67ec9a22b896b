#!/bin/sh
# Prints what Nsight Compute counts for patterns.cu. Run it on a machine with a GPU: record.sh > nsight.csv
set -eu
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
nvcc -arch=native "$(dirname "$0")/patterns.cu" -o "$folder/patterns"
metrics=
for op in ld st red; do
    metrics=$metrics,l1tex__t_requests_pipe_lsu_mem_global_op_$op.sum,l1tex__t_sectors_pipe_lsu_mem_global_op_$op.sum
done
for op in ld st atom; do
    metrics=$metrics,smsp__inst_executed_op_shared_$op.sum,l1tex__data_pipe_lsu_wavefronts_mem_shared_op_$op.sum
done
ncu --clock-control none --csv --page raw --print-units base --log-file "$folder/log" --metrics "${metrics#,}" \
    "$folder/patterns"
echo "# $(nvidia-smi --query-gpu=name --format=csv,noheader | head -n 1), Nsight Compute $(ncu --version | tail -n 1)"
python3 -c '
import csv, sys
rows = list(csv.DictReader(line for line in sys.stdin if line.startswith("\"")))
table = csv.DictWriter(sys.stdout, ["Kernel Name", *sys.argv[1].split(",")], extrasaction="ignore", lineterminator="\n")
table.writeheader()
table.writerows(row for row in rows if row["Kernel Name"])' "${metrics#,}" <"$folder/log"
