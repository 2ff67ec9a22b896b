// Why the project may not print what the notebook printed.
#pragma once

#include "export/selection.h"

// Looks through the runs that main.cu repeats.
void caveats_find(Project *project, const Keeping *keeping);

// Each caveat is one note, which names all the cells that it concerns.
void caveats_show(const Project *project);
