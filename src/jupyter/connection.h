// The five sockets that a connection file describes, and the key that signs what crosses them.
#pragma once

#include "jupyter/signer.h"

typedef enum {
    CHANNEL_SHELL,
    CHANNEL_CONTROL,
    CHANNEL_STDIN,
    CHANNEL_IOPUB,
    CHANNEL_HEARTBEAT,
    CHANNEL_COUNT
} Channel;

typedef struct {
    void *context;
    void *sockets[CHANNEL_COUNT];
    Signer *signer;
    char *session;
    guint64 sent_count;
} Connection;

// Binds the sockets. An error never quotes the file, which holds the key.
Connection *connection_new(const char *path, GError **error);
// Waits a moment for unsent messages.
void connection_free(Connection *connection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Connection, connection_free)
