// Preloaded by tests/test_faults.py. While the link that FULL_DISK names exists, the folder that it points to
// acts as a full disk of its own: files can be made there, but they take no bytes.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_on_full_disk(const char *path) {
    char folder[PATH_MAX];
    ssize_t length = readlink(getenv("FULL_DISK") ?: "", folder, sizeof folder);
    return length > 0 && !strncmp(path, folder, (size_t)length);
}

static bool is_open_on_full_disk(int fd) {
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return readlink(link, path, sizeof path - 1) >= 0 && is_on_full_disk(path);
}

ssize_t write(int fd, const void *buf, size_t n) {
    if (!is_open_on_full_disk(fd))
        return syscall(SYS_write, fd, buf, n);
    errno = ENOSPC;
    return -1;
}

int rename(const char *old, const char *new) {
    if (is_on_full_disk(old) == is_on_full_disk(new))
        return renameat(AT_FDCWD, old, AT_FDCWD, new);
    errno = EXDEV;
    return -1;
}

int posix_fallocate(int fd, off_t offset, off_t len) {
    if (is_open_on_full_disk(fd))
        return ENOSPC;
    return fallocate(fd, 0, offset, len) == 0 ? 0 : errno;
}
