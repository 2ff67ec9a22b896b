// Top-level variables. A cell runs on a stack of its own, and is left standing there at its end, so that its
// locals live on. When later cells have replaced them all, it is let return, and their destructors run.
#pragma once

#include "runner/objects.h"

// Runs `body` until it calls frames_leave.
void frames_run(void (*body)(void), Object *object);

// Whether the caller is the running cell, on the runner's main thread.
bool frames_can_leave(void);
// Goes back to frames_run. It returns only if `may_return`, when the frame is no longer needed.
void frames_leave(bool may_return);

// Copies the plain variables that the running cell uses to the board.
void frames_save_numbers(void);

void frames_forget_variable(const char *name);

// "float" from the name of __wb::name_of<float>. Newly allocated.
char *template_argument(const char *function_name);
