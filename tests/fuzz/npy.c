// The reader of .npy files.
#include "formats/npy.h"

#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static FILE *file;
    file = file ? file : fdopen(memfd_create("input.npy", MFD_CLOEXEC), "w+");
    g_assert_cmpint(ftruncate(fileno(file), 0), ==, 0);
    rewind(file);
    fwrite(size ? (const void *)data : "", 1, size, file);
    rewind(file);
    g_autoptr(GError) error = NULL;
    g_autoptr(LoadedArray) loaded = npy_read(file, &error);
    g_assert_true(!loaded == !!error);
    if (loaded) // every element that it promises must be there
        g_free(g_memdup2(loaded->elements, array_length(&loaded->array) * loaded->array.element_bytes));
    return 0;
}
