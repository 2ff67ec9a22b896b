// Writes on the board where the user's host code crashed, and then lets the signal end the process.
#pragma once

void crash_watch(void);

// Flushes the C and C++ libraries' standard output.
void flush_streams(void);
