// An installation can be moved, so its files are found from the running program.
#pragma once

// The path of `relative`, such as "lib/warpbook/include", in the installation of bin/warpbook.
char *installed_path(const char *relative);
