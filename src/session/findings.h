// Shows the bugs that the simulator found in a run.
#pragma once

#include "session/run.h"

// They are warnings, unless all checks were asked for. `error` is NULL if the run has failed already.
bool findings_show(const Run *run, const json_t *reply, GError **error);
