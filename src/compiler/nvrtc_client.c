#include "compiler/nvrtc_client.h"

#include "base/error.h"
#include "compiler/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_CRASHES = 2 };
enum { ARGUMENT_LIBRARY = 1, ARGUMENT_SCRATCH };

// If this fails, the process is dead or stuck; either way the next collect finds the socket closed.
static void transmit(NvrtcClient *client, const NvrtcRequest *request) {
    if (send(client->socket, request->folder, strlen(request->folder), MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
        kill(client->child.pid, SIGKILL);
}

static bool start(NvrtcClient *client, GError **error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(error, ERROR_USAGE, "The device compiler can't be started: %s.", g_strerror(errno));
    // NVRTC opens its library of built-ins by name.
    g_autofree char *library_dir = g_path_get_dirname(client->argv[ARGUMENT_LIBRARY]);
    const char *others = g_getenv("LD_LIBRARY_PATH");
    g_autofree char *path = g_strconcat("LD_LIBRARY_PATH=", library_dir, others ? ":" : NULL, others, NULL);
    // In the root folder, line information does not depend on where the kernel runs.
    ChildOptions options = {
        client->argv,      (char *[]){path, NULL}, "/", open("/dev/null", O_WRONLY | O_CLOEXEC),
        .is_server = true, .socket = ends[1]};
    bool started = child_start(&client->child, &options, error);
    close(options.output);
    close(ends[1]);
    if (!started) {
        close(ends[0]);
        return false;
    }
    client->socket = ends[0];
    for (GList *link = client->pending.head; link; link = link->next)
        transmit(client, link->data);
    return true;
}

void nvrtc_client_stop(NvrtcClient *client) {
    if (!client->child.pid)
        return;
    child_stop(&client->child);
    close(client->socket);
    g_queue_remove_all(&client->pending, NULL);
    g_autofree char *headers = g_build_filename(client->argv[ARGUMENT_SCRATCH], NVRTC_HEADERS_FOLDER, NULL);
    folder_remove(headers);
}

static void finish_oldest(NvrtcClient *client, NvrtcReply reply) {
    NvrtcRequest *request = g_queue_pop_head(&client->pending);
    if (request) {
        request->is_done = true;
        request->reply = reply;
    }
}

static void read_replies(NvrtcClient *client) {
    char reply;
    ssize_t length;
    while ((length = recv(client->socket, &reply, 1, MSG_DONTWAIT)) == 1)
        finish_oldest(client, (NvrtcReply)reply);
    if (length < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    NvrtcRequest *culprit = g_queue_peek_head(&client->pending);
    if (culprit && ++culprit->crashes == MAX_CRASHES)
        finish_oldest(client, 0);
    nvrtc_client_stop(client);
}

void nvrtc_client_collect(NvrtcClient *client) {
    if (client->child.pid)
        read_replies(client);
    if (!client->child.pid && client->pending.length > 0 && !start(client, NULL))
        while (client->pending.length > 0)
            finish_oldest(client, 0);
}

bool nvrtc_client_send(NvrtcClient *client, NvrtcRequest *request, GError **error) {
    nvrtc_client_collect(client);
    if (!client->child.pid && !start(client, error))
        return false;
    g_queue_push_tail(&client->pending, request);
    transmit(client, request);
    return true;
}

void nvrtc_client_withdraw(NvrtcClient *client, NvrtcRequest *request) {
    GList *link = g_queue_find(&client->pending, request);
    if (link && client->child.pid)
        link->data = NULL;
    else if (link)
        g_queue_delete_link(&client->pending, link);
}
