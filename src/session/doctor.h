// `warpbook doctor`: reports on the toolkit, the driver, the device and the host compiler.
#pragma once

#include "base/frontend.h"

// Returns whether cells can run. It also precompiles the host's headers.
bool doctor_report(Frontend *frontend);
