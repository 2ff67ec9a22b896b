// The table of launches under a cell.
#pragma once

#include "session/session.h"

// `rows` are the runner's. With no launch among them it shows nothing.
void show_launch_table(Session *session, json_t *rows);
