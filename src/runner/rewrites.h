// Finds a file that a repeated cell reads and then overwrites, so that its next run would read the result.
#pragma once

// These bracket a run. The second returns the interned path of such a file, or NULL.
void rewrites_begin(void);
const char *rewrites_end(void);

// Code has opened a file, in one of fopen's modes. Safe from any thread.
void rewrites_note(const char *path, const char *mode);
