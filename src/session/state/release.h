// Gives an idle kernel's share of the machine back: it ends the runners and the compiler, and keeps the
// buffers. The next cell starts what it needs.
#pragma once

#include "session/state/session.h"

// The user has done something: the idle time starts again, and what an earlier release lost is said.
void release_postpone(Session *session);

// Releases what it may, if the time has come. Returns the milliseconds until it will, or -1.
int release_when_idle(Session *session);
