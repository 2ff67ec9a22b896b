#!/bin/sh
# Prints a table row for each cudaDeviceAttr in the toolkit's driver_types.h.
sed -n 's/^ *\(cudaDevAttr[A-Za-z0-9]*\) *= *[0-9].*/{"\1", \1},/p' "$1" | grep -v Reserved
