#include "formats/png_file.h"

#include "base/error.h"
#include "formats/pixels.h"

#include <png.h>

enum { SIGNATURE_BYTES = 8 };

static bool check_size(size_t width, size_t height, GError **error) {
    if (width > 0 && height > 0 && width <= PNG_FILE_MAX_PIXELS / height)
        return true;
    return fail(error, ERROR_USAGE, "it has %zu × %zu pixels, and the limit is from 1 to %d million in all.",
                width, height, PNG_FILE_MAX_PIXELS / 1000000);
}

static void report_damage(png_structp png, const char *message) {
    fail(png_get_error_ptr(png), ERROR_USAGE, "it is %s (%s).",
         feof(png_get_io_ptr(png)) ? "cut short" : "damaged", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, const char *message) {}

// libpng may jump out of this function, so it owns nothing. It applies no gamma: a learner wants the file's
// bytes.
static bool decode(png_structp png, png_infop info, LoadedArray **loaded, GError **error) {
    png_read_info(png, info);
    size_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    bool grey =
        png_get_color_type(png, info) == PNG_COLOR_TYPE_GRAY && !png_get_valid(png, info, PNG_INFO_tRNS);
    Array shape = {.type_name = grey ? "unsigned char" : "uchar4",
                   .type = NUMBER_U8,
                   .lanes = grey ? 1 : 4,
                   .element_bytes = grey ? 1 : 4,
                   .rank = 2,
                   .shape = {height, width}};
    if (!check_size(width, height, error))
        return false;
    *loaded = loaded_array_new(&shape, error);
    if (!*loaded)
        return false;
    png_set_expand(png);
    png_set_scale_16(png);
    if (!grey) {
        png_set_gray_to_rgb(png);
        png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
    }
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (size_t row = 0; row < height; row++)
            png_read_row(png, (uint8_t *)(*loaded)->elements + row * width * shape.element_bytes, NULL);
    png_read_end(png, NULL);
    return true;
}

static bool try_decode(png_structp png, png_infop info, LoadedArray **loaded, GError **error) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    return decode(png, info, loaded, error);
}

LoadedArray *png_file_read(FILE *file, GError **error) {
    uint8_t signature[SIGNATURE_BYTES];
    if (fread(signature, sizeof signature, 1, file) != 1 ||
        png_sig_cmp(signature, 0, sizeof signature) != 0) {
        fail(error, ERROR_USAGE, "it is not a PNG file.");
        return NULL;
    }
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, report_damage, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_sig_bytes(png, sizeof signature);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    g_autoptr(LoadedArray) loaded = NULL;
    bool decoded = try_decode(png, info, &loaded, error);
    png_destroy_read_struct(&png, &info, NULL);
    return decoded ? g_steal_pointer(&loaded) : NULL;
}

bool png_file_write(const char *path, const Array *array, GError **error) {
    PixelLayout layout;
    if (!pixel_layout(array, &layout, error) || !check_size(layout.width, layout.height, error))
        return false;
    size_t count = layout.width * layout.height;
    g_autofree uint8_t *bytes = g_try_malloc_n(count, layout.channels);
    if (!bytes)
        return fail(error, ERROR_USAGE, "the host has no room for its pixels.");
    double scale = 255 / pixel_full_scale(array->type);
    for (size_t pixel = 0; pixel < count; pixel++)
        for (int channel = 0; channel < layout.channels; channel++)
            bytes[pixel * layout.channels + channel] =
                pixel_byte(scale * number_at(array->type, array->data, pixel * layout.stride + channel));
    g_autoptr(GByteArray) png =
        pixels_to_png(&(Pixels){layout.width, layout.height, layout.channels, bytes}, false);
    return storage_write(path, png->data, png->len, NULL, 0, error);
}
