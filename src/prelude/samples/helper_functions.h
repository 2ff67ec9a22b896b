// Warpbook's stand-in for the header of this name in NVIDIA's samples: timers, options and comparisons. Of
// image files it knows only PGM.
#pragma once

#include "helper_string.h"
#include "helper_timer.h"
#include <algorithm>
#include <assert.h>
#include <iostream>
#include <math.h>
#include <type_traits>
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

// Floating-point pixels run from 0 to 1.
template <class T> constexpr double __wb_grey_levels = std::is_floating_point<T>::value ? 255 : 1;

// It allocates `*pixels`, with malloc, if that is null.
template <class T> bool sdkLoadPGM(const char *path, T **pixels, unsigned *width, unsigned *height) {
    std::ifstream file(path, std::ios::binary);
    std::string word;
    unsigned brightest = 0;
    if (!(file >> word) || word != "P5")
        return false;
    for (unsigned *number : {width, height, &brightest}) {
        while ((file >> std::ws).peek() == '#')
            std::getline(file, word);
        file >> *number;
    }
    if (!file.ignore() || brightest > 255)
        return false;
    size_t count = (size_t)*width * *height;
    *pixels = *pixels ? *pixels : (T *)malloc(count * sizeof(T));
    for (size_t index = 0; *pixels && file && index < count; index++)
        (*pixels)[index] = (T)(file.get() / __wb_grey_levels<T>);
    return *pixels && file;
}

template <class T> bool sdkSavePGM(const char *path, const T *pixels, unsigned width, unsigned height) {
    std::ofstream file(path, std::ios::binary);
    file << "P5\n" << width << ' ' << height << "\n255\n";
    for (size_t index = 0; index < (size_t)width * height; index++)
        file.put((char)(int)(pixels[index] * (float)__wb_grey_levels<T>));
    return bool(file.flush());
}
