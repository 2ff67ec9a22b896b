// Texture and surface objects: what the runtime fills in, and what `tex`, `suld` and their relatives read.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// In the order of cudaTextureAddressMode.
typedef enum { TEXTURE_WRAP, TEXTURE_CLAMP, TEXTURE_MIRROR, TEXTURE_BORDER } TextureAddressMode;

// In the order of cudaChannelFormatKind.
typedef enum { CHANNEL_SIGNED, CHANNEL_UNSIGNED, CHANNEL_FLOAT } ChannelKind;

// Texel (x, y, z or layer) lies at address + z * slice_bytes + y * row_bytes + x * channels * channel_bytes.
typedef struct {
    uint64_t address; // A device address; an array's storage is an allocation like any other.
    uint32_t width, height,
        depth; // In texels, 0 for a missing dimension. A layered array's depth is its layers.
    size_t row_bytes, slice_bytes;
    ChannelKind kind;
    uint32_t channels;      // 1, 2 or 4
    uint32_t channel_bytes; // 1, 2 or 4
    bool layered;
    bool is_buffer; // cudaResourceTypeLinear
    bool is_surface;

    // Sampling; a surface leaves these zero.
    TextureAddressMode address_mode[3];
    bool linear_filter, normalized_coordinates, normalized_read;
    float border[4];
} Texture;

// Returns the object's handle, never 0. All three are safe from any thread.
uint64_t texture_create(const Texture *texture);
// False when `handle` names no object.
bool texture_destroy(uint64_t handle);
bool texture_find(uint64_t handle, Texture *texture);
