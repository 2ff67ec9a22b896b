#include "base/channel.h"

#include <errno.h>
#include <glib.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>

enum { MAX_MESSAGE_BYTES = 256 << 20 };

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} Control;

bool channel_send(int socket, const json_t *message, int descriptor) {
    g_autofree char *text = json_dumps(message, JSON_COMPACT);
    uint32_t length = (uint32_t)strlen(text);
    g_autoptr(GByteArray) frame = g_byte_array_sized_new(length + sizeof length);
    g_byte_array_append(g_byte_array_append(frame, (guint8 *)&length, sizeof length), (guint8 *)text, length);
    Control control = {
        .header = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &descriptor, sizeof descriptor);
    for (size_t done = 0; done < frame->len;) {
        struct iovec part = {frame->data + done, frame->len - done};
        struct msghdr packet = {.msg_iov = &part, .msg_iovlen = 1};
        if (descriptor >= 0 && done == 0) {
            packet.msg_control = &control;
            packet.msg_controllen = sizeof control;
        }
        ssize_t sent = sendmsg(socket, &packet, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(sent, 0);
    }
    return true;
}

static bool receive_all(int socket, void *bytes, size_t length, int *descriptor) {
    for (size_t done = 0; done < length;) {
        Control control = {0};
        struct iovec part = {(char *)bytes + done, length - done};
        struct msghdr packet = {
            .msg_iov = &part, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
        ssize_t received = recvmsg(socket, &packet, MSG_CMSG_CLOEXEC);
        if (received == 0 || (received < 0 && errno != EINTR))
            return false;
        if (received > 0 && packet.msg_controllen && control.header.cmsg_type == SCM_RIGHTS)
            memcpy(descriptor, CMSG_DATA(&control.header), sizeof *descriptor);
        done += (size_t)MAX(received, 0);
    }
    return true;
}

json_t *channel_receive(int socket, int *descriptor) {
    uint32_t length;
    *descriptor = -1;
    if (!receive_all(socket, &length, sizeof length, descriptor) || length > MAX_MESSAGE_BYTES)
        return NULL;
    g_autofree char *text = g_malloc(length);
    return receive_all(socket, text, length, descriptor) ? json_loadb(text, length, 0, NULL) : NULL;
}
