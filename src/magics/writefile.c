// %%writefile: saves the rest of the cell.
#include "magics/table.h"

#include <errno.h>
#include <glib/gstdio.h>

static bool wrap(MagicCall *call, const Continuation *rest, GError **error) {
    g_auto(GStrv) words = shell_words(call, error);
    if (!words)
        return false;
    bool appends = *words && word_in(*words, "-a --append");
    const char *path = words[appends];
    if (!path || words[appends + 1])
        return magic_misuse(call, error, "it needs one file's name. Put a name with spaces in quotes.");
    g_autofree char *earlier = NULL, *folder = g_path_get_dirname(path);
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    gsize earlier_length = 0;
    if (appends && exists && !g_file_get_contents(path, &earlier, &earlier_length, error))
        return false;
    const char *body = rest->cell->text + rest->offset;
    g_autoptr(GString) text = g_string_append(g_string_new_len(earlier, (gssize)earlier_length), body);
    g_string_append(text, *body && !g_str_has_suffix(body, "\n") ? "\n" : "");
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail(error, ERROR_USAGE, "the folder %s can't be made: %s.", folder, g_strerror(errno));
    if (!g_file_set_contents(path, text->str, (gssize)text->len, error))
        return false;
    session_note(call->session, NOTE_INFO, "%s %s",
                 !exists   ? "Wrote"
                 : appends ? "Added to"
                           : "Overwrote",
                 path);
    return true;
}

const Magic WRITEFILE_MAGIC = {
    .name = "%%writefile",
    .usage = "%%writefile [-a] FILE",
    .summary = "Save the rest of the cell as a file, and do not run it. With -a, add it to the file's end.",
    .keeps_comments = true,
    .wrap = wrap,
};
