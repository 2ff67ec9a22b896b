// Warpbook's stand-in for the header of this name in NVIDIA's samples: options such as -n=4, and data files.
#pragma once

#include <fstream>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <string>
#include <strings.h>

#ifndef EXIT_WAIVED
#define EXIT_WAIVED 2
#endif

// The text after "-name=", "" for a bare "-name", or null. The last one counts.
inline const char *__wb_option(int argc, const char *const *argv, const char *name) {
    for (int index = argc - 1; index > 0; index--) {
        const char *word = argv[index] + strspn(argv[index], "-");
        size_t length = strcspn(word, "=");
        if (length == strlen(name) && !strncasecmp(word, name, length))
            return word + length + (word[length] == '=');
    }
    return nullptr;
}

inline bool checkCmdLineFlag(int argc, const char *const *argv, const char *name) {
    return __wb_option(argc, argv, name);
}

inline int getCmdLineArgumentInt(int argc, const char *const *argv, const char *name) {
    const char *value = __wb_option(argc, argv, name);
    return value ? atoi(value) : 0;
}

inline float getCmdLineArgumentFloat(int argc, const char *const *argv, const char *name) {
    const char *value = __wb_option(argc, argv, name);
    return value ? (float)atof(value) : 0;
}

inline bool getCmdLineArgumentString(int argc, const char *const *argv, const char *name, char **value) {
    return (*value = const_cast<char *>(__wb_option(argc, argv, name)));
}

// The caller frees the result.
inline char *sdkFindFilePath(const char *name, const char * /* program */) {
    for (const char *folder : {"./", "./data/", "../data/"})
        if (std::ifstream(folder + std::string(name)))
            return strdup((folder + std::string(name)).c_str());
    return nullptr;
}
