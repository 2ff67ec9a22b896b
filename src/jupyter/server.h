// The kernel's state, shared by the loop (server.c), the handlers (requests.c, execute.c) and the Frontend.
//
// Shell requests are answered one at a time, in order, from `queue`. The other four sockets are answered from
// server_poll, and so while a cell runs too. Output belongs to `request`, and is all sent before its `idle`.
#pragma once

#include "base/signals.h"
#include "jupyter/history.h"
#include "jupyter/output.h"

typedef enum { INPUT_NONE, INPUT_UNSENT, INPUT_ASKED, INPUT_ANSWERED } InputState;

typedef struct {
    bool allowed;
    InputState state;
    char *text;       // the prompt, and later the answer
    Deadline give_up; // on finding the client's stdin socket
} Input;

typedef struct {
    Frontend frontend;
    Connection *connection;
    Interpreter *interpreter;
    json_t *about;
    size_t text_limit;

    int signal_descriptor;
    Signals signals; // interrupt and shutdown requests count as signals
    GPid parent;     // 0 if there is none to watch
    bool parent_is_direct;
    Deadline next_parent_check;

    GQueue queue;
    guint abort_count; // the cells among this many at the head of the queue are not run
    const Message *request;
    Output *output; // NULL while output is discarded
    json_t *result; // the latest bundle given to Frontend.result
    Input input;

    int execution_count;
    History history;
    json_t *comms; // comm_id -> {target_name}
} Server;

// Sleeps until something happens or `deadline`, and attends to it. True if one of `descriptors` is ready.
bool server_poll(Server *server, struct pollfd *descriptors, size_t count, Deadline deadline);

// Answers a request of the shell or the control channel.
void requests_answer(Server *server, const Message *request);
// The content of an error, for a reply. It has no `status`.
json_t *requests_error_content(const GError *error);
// Handlers return the reply's content.
json_t *execute_answer(Server *server, const Message *request);

extern const Frontend JUPYTER_FRONTEND;
// Bracket a call of the interpreter for `server->request`.
void frontend_begin(Server *server, bool silent, bool allow_input);
void frontend_end(Server *server);
void frontend_receive_input(Server *server, const Message *reply);
