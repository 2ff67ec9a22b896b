// The element types of arrays, and a view of an array in host memory.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The order is shared with the preludes.
typedef enum {
    NUMBER_OPAQUE, // a struct: bytes with no known meaning
    NUMBER_BOOL,
    NUMBER_I8,
    NUMBER_U8,
    NUMBER_I16,
    NUMBER_U16,
    NUMBER_I32,
    NUMBER_U32,
    NUMBER_I64,
    NUMBER_U64,
    NUMBER_F16,
    NUMBER_BF16,
    NUMBER_F32,
    NUMBER_F64,
} NumberType;

enum { ARRAY_MAX_RANK = 3 };

// Row-major. It owns nothing.
typedef struct {
    const char *name;      // as the user wrote it: "x", "p[0:8]"
    const char *type_name; // "float4"
    NumberType type;
    int lanes; // numbers in an element: 4 for float4
    size_t element_bytes;
    int rank;
    size_t shape[ARRAY_MAX_RANK];
    size_t first_index; // of a range, the index that its first element has along the first extent
    const void *data;
    // What the compiler says of a struct:
    size_t alignment;
    bool is_flat;           // it owns no other memory, and has no virtual functions
    bool bytes_are_value;   // it has no padding, so equal values have equal bytes
    NumberType member_type; // if it holds only floats, or only doubles; else NUMBER_OPAQUE
} Array;

size_t number_bytes(NumberType type);
bool number_is_floating(NumberType type);

// The `index`th number of `data`. A 64-bit integer may be rounded.
double number_at(NumberType type, const void *data, size_t index);

// The same as text: exact for integers, and as short as reads back the same for floating point.
char *number_text(NumberType type, const void *data, size_t index);

size_t array_length(const Array *array);
