// A slider or a drop-down for each group of a plan's parameters.
#pragma once

#include "magics/repeat/plan.h"
#include "magics/repeat/widget.h"

// Adds the controls to `widgets`, in the order of the groups, and then those that they need.
void controls_open(Frontend *frontend, const Plan *plan, GPtrArray *widgets);

// Answers a message to a group's control. If it has moved, returns true and sets the index of its value.
bool control_receive(Widget *control, Frontend *frontend, const Plan *plan, guint group, json_t *data,
                     guint *index);
