// Warpbook's stand-in for the header of this name in NVIDIA's samples: timers, options and comparisons. It
// has none of the functions for image files.
#pragma once

#include "helper_string.h"
#include "helper_timer.h"
#include <algorithm>
#include <assert.h>
#include <iostream>
#include <math.h>
#include <vector>

#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#endif
#ifndef MAX
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

// `allowed_share` of the elements may differ by more than `tolerance`.
template <class T, class Tolerance>
bool compareData(const T *want, const T *got, unsigned count, Tolerance tolerance, float allowed_share) {
    unsigned wrong = 0;
    for (unsigned index = 0; index < count; index++)
        wrong += !(fabs((double)want[index] - (double)got[index]) <= tolerance);
    return wrong == 0 || wrong < count * allowed_share;
}

// By the relative error in the Euclidean norm.
inline bool sdkCompareL2fe(const float *want, const float *got, unsigned count, float tolerance) {
    double error = 0, norm = 0;
    for (unsigned index = 0; index < count; index++) {
        error += pow(want[index] - got[index], 2);
        norm += pow(want[index], 2);
    }
    return sqrt(error) < tolerance * sqrt(norm);
}

template <class T, class Tolerance>
bool sdkWriteFile(const char *path, const T *data, unsigned count, Tolerance tolerance, bool /* verbose */,
                  bool appends = false) {
    std::ofstream file(path, appends ? std::ios::app : std::ios::out);
    file << "# " << tolerance << '\n';
    for (unsigned index = 0; index < count; index++)
        file << data[index] << ' ';
    return bool(file << std::endl);
}
