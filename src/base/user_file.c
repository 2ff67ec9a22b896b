// New content goes into a draft beside the file, which is then renamed over it, so that nobody sees half a
// file. Where a draft can't be made the file's equal, the file is overwritten in place.
#include "base/user_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MAX_LINKS = 40 }; // as in Linux

static bool fail_with_errno(GError **error) {
    return fail(error, ERROR_USAGE, "%s.", g_strerror(errno));
}

bool user_file_check_kind(const char *path, GError **error) {
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode))
        return true;
    return fail(error, ERROR_USAGE, "it is %s.",
                S_ISDIR(status.st_mode) ? "a folder" : "not an ordinary file");
}

// Unlike realpath, this also follows a link to a file that does not exist yet.
static char *follow_links(const char *path) {
    char *current = g_strdup(path);
    for (int count = 0; count < MAX_LINKS; count++) {
        g_autofree char *target = g_file_read_link(current, NULL);
        if (!target)
            break;
        g_autofree char *folder = g_path_get_dirname(current);
        g_free(current);
        current = g_path_is_absolute(target) ? g_strdup(target) : g_build_filename(folder, target, NULL);
    }
    return current;
}

static bool write_parts(int file, const struct iovec *parts, size_t count, GError **error) {
    for (const struct iovec *part = parts; part < parts + count; part++) {
        for (size_t done = 0; done < part->iov_len;) {
            ssize_t written = write(file, (const char *)part->iov_base + done, part->iov_len - done);
            if (written < 0 && errno != EINTR)
                return fail_with_errno(error);
            done += (size_t)MAX(written, 0);
        }
    }
    return true;
}

// A network file system may report a full disk only now.
static bool flush(int file, GError **error) {
    if (fsync(file) != 0 && errno != EINVAL)
        return fail_with_errno(error);
    return true;
}

// Takes back what a failed write added to the file's end.
static void restore_length(int file, off_t length) {
    if (ftruncate(file, length) != 0)
        g_warning("a file could not be cut back to its length: %s", g_strerror(errno));
}

static bool write_in_place(int file, const struct iovec *parts, size_t count, GError **error) {
    struct stat earlier;
    if (fstat(file, &earlier) != 0)
        return fail_with_errno(error);
    off_t length = 0;
    for (size_t index = 0; index < count; index++)
        length += (off_t)parts[index].iov_len;
    // The room is claimed before a byte changes.
    errno = length > 0 ? posix_fallocate(file, 0, length) : 0;
    if (errno != 0) {
        fail_with_errno(error);
        restore_length(file, earlier.st_size);
        return false;
    }
    if (!write_parts(file, parts, count, error))
        return false;
    if (ftruncate(file, length) != 0)
        return fail_with_errno(error);
    return flush(file, error);
}

// Gives the draft the file's owner and mode. A rename would still part the file from its other names, and
// from its extended attributes, which include access control lists.
static bool make_equal(int draft, int file) {
    struct stat status;
    if (fstat(file, &status) != 0 || status.st_nlink > 1)
        return false;
    if (flistxattr(file, NULL, 0) > 0 || flistxattr(draft, NULL, 0) > 0)
        return false;
    return fchown(draft, status.st_uid, status.st_gid) == 0 && fchmod(draft, status.st_mode & ALLPERMS) == 0;
}

typedef struct {
    char *path; // NULL once it has been renamed
    int file;   // -1 if it could not be made
} Draft;

static void draft_clear(Draft *draft) {
    if (draft->file >= 0 && draft->path)
        unlink(draft->path);
    if (draft->file >= 0)
        close(draft->file);
    g_free(draft->path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

// `file` is `target` opened for writing, or -1 if there is none yet.
static bool replace(const char *target, int file, const struct iovec *parts, size_t count, GError **error) {
    bool exists = file >= 0;
    g_autofree char *folder = g_path_get_dirname(target);
    g_auto(Draft) draft = {g_build_filename(folder, ".warpbook-XXXXXX", NULL)};
    draft.file = g_mkstemp_full(draft.path, O_WRONLY | O_CLOEXEC, exists ? 0600 : 0666);
    if (draft.file < 0 && !exists)
        return fail_with_errno(error);
    if (exists && (draft.file < 0 || !make_equal(draft.file, file)))
        return write_in_place(file, parts, count, error);
    if (!write_parts(draft.file, parts, count, error) || !flush(draft.file, error))
        return false;
    if (rename(draft.path, target) == 0) {
        g_clear_pointer(&draft.path, g_free);
        return true;
    }
    // A file that is mounted by itself, as in a container, can't be renamed over.
    return exists ? write_in_place(file, parts, count, error) : fail_with_errno(error);
}

bool user_file_write(const char *path, const struct iovec *parts, size_t count, GError **error) {
    if (!user_file_check_kind(path, error))
        return false;
    int file = open(path, O_WRONLY | O_CLOEXEC); // a rename alone would ignore the file's permissions
    if (file < 0 && errno != ENOENT)
        return fail_with_errno(error);
    g_autofree char *target = follow_links(path);
    bool is_written = replace(target, file, parts, count, error);
    if (file >= 0)
        close(file);
    return is_written;
}

bool user_file_save(const char *path, const void *bytes, size_t length, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail(error, ERROR_USAGE, "the folder %s can't be made: %s.", folder, g_strerror(errno));
    return user_file_write(path, &(struct iovec){(void *)bytes, length}, 1, error);
}

bool user_file_append(const char *path, const void *bytes, size_t length, GError **error) {
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0)
        return fail_with_errno(error);
    off_t earlier_length = lseek(file, 0, SEEK_END);
    bool is_written =
        write_parts(file, &(struct iovec){(void *)bytes, length}, 1, error) && flush(file, error);
    if (!is_written)
        restore_length(file, earlier_length);
    close(file);
    return is_written;
}
