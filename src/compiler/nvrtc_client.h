// The kernel's end of warpbook-compiler. It starts the process when it is needed, and again if it dies.
#pragma once

#include "compiler/child.h"
#include "compiler/nvrtc_protocol.h"

typedef struct {
    const char *folder; // the job's
    bool is_done;
    NvrtcReply reply; // 0 if the process died under it twice, or could not be started
    int crashes;
} NvrtcRequest;

typedef struct {
    char **argv; // the program, the library and the scratch folder
    Child child;
    int socket;     // while there is a child: readable when nvrtc_client_collect has something to do
    GQueue pending; // the requests that await a reply, oldest first; NULL for one that was withdrawn
} NvrtcClient;

// The request must last until it is done or withdrawn.
bool nvrtc_client_send(NvrtcClient *client, NvrtcRequest *request, GError **error);
void nvrtc_client_withdraw(NvrtcClient *client, NvrtcRequest *request);
// Reads the replies that have come. It never blocks.
void nvrtc_client_collect(NvrtcClient *client);
// Ends the process. Requests that still wait are sent again by the next send or collect.
void nvrtc_client_stop(NvrtcClient *client);
