// CUDA has moved this header, and it no longer needs a library.
#pragma once

#include <nvtx3/nvToolsExt.h>
