// The table of requests, and the handlers of all but execute_request.
#include "base/error.h"
#include "base/text.h"
#include "jupyter/server.h"

#include <string.h>

enum { INDENT_WIDTH = 4, MAX_INDENT_DEPTH = 32 };

json_t *requests_error_content(const GError *error) {
    const char *name = error_kind_name(error_kind(error));
    g_autofree char *message = g_strchomp(g_strdup(error->message));
    g_autofree char *first_line = g_strndup(message, strcspn(message, "\n"));
    // Clients show the traceback alone, so it starts with the name.
    g_autofree char *whole = g_strdup_printf("%s: %s", name, message);
    g_auto(GStrv) lines = g_strsplit(whole, "\n", -1);
    json_t *traceback = json_array();
    for (char **line = lines; *line; line++)
        json_array_append_new(traceback, json_text(*line));
    return json_pack("{s:s, s:o, s:o}", "ename", name, "evalue", json_text(first_line), "traceback",
                     traceback);
}

static json_t *answer_kernel_info(Server *server, const Message *request) {
    json_t *reply = json_pack("{s:s, s:s, s:b, s:[]}", "status", "ok", "protocol_version", PROTOCOL_VERSION,
                              "debugger", false, "supported_features");
    json_object_update(reply, server->about);
    return reply;
}

static size_t cursor_byte_offset(const Message *request) {
    const char *code = message_string(request, "code");
    json_int_t length = g_utf8_strlen(code, -1), position = message_integer(request, "cursor_pos", length);
    return g_utf8_offset_to_pointer(code, CLAMP(position, 0, length)) - code;
}

static json_t *answer_complete(Server *server, const Message *request) {
    const char *code = message_string(request, "code");
    size_t cursor = cursor_byte_offset(request), start = cursor;
    g_autoptr(GPtrArray) found = server->interpreter->complete(server->interpreter, code, cursor, &start);
    json_t *matches = json_array();
    for (guint i = 0; found && i < found->len; i++)
        json_array_append_new(matches, json_text(found->pdata[i]));
    return json_pack("{s:s, s:o, s:i, s:i, s:{}}", "status", "ok", "matches", matches, "cursor_start",
                     (int)g_utf8_strlen(code, start), "cursor_end", (int)g_utf8_strlen(code, cursor),
                     "metadata");
}

static json_t *answer_inspect(Server *server, const Message *request) {
    json_t *bundle = server->interpreter->inspect(server->interpreter, message_string(request, "code"),
                                                  cursor_byte_offset(request));
    return json_pack("{s:s, s:b, s:o, s:{}}", "status", "ok", "found", bundle != NULL, "data",
                     bundle ? bundle : json_object(), "metadata");
}

static json_t *answer_is_complete(Server *server, const Message *request) {
    int depth = 0;
    Completeness state =
        server->interpreter->is_complete(server->interpreter, message_string(request, "code"), &depth);
    if (state != CODE_INCOMPLETE)
        return json_pack("{s:s}", "status", state == CODE_COMPLETE ? "complete" : "invalid");
    return json_pack("{s:s, s:o}", "status", "incomplete", "indent",
                     json_sprintf("%*s", INDENT_WIDTH * CLAMP(depth, 0, MAX_INDENT_DEPTH), ""));
}

static json_t *answer_history(Server *server, const Message *request) {
    return json_pack("{s:s, s:o}", "status", "ok", "history", history_find(&server->history, request));
}

static json_t *answer_comm_info(Server *server, const Message *request) {
    json_t *target = json_object_get(request->content, "target_name");
    json_t *comms = json_object(), *comm;
    const char *id;
    json_object_foreach(server->comms, id, comm) {
        if (!json_is_string(target) || json_equal(target, json_object_get(comm, "target_name")))
            json_object_set(comms, id, comm);
    }
    return json_pack("{s:s, s:o}", "status", "ok", "comms", comms);
}

// Only the interpreter opens comms, so every target that a client names is unknown.
static json_t *refuse_comm(Server *server, const Message *request) {
    message_publish(server->connection, request, "comm_close",
                    json_pack("{s:s, s:{}}", "comm_id", message_string(request, "comm_id"), "data"), NULL);
    return NULL;
}

static bool update_is_queued(const Server *server, const char *comm_id) {
    for (GList *link = server->queue.head; link; link = link->next) {
        const Message *later = link->data;
        json_t *method = json_object_get(json_object_get(later->content, "data"), "method");
        if (g_str_equal(later->type, "comm_msg") && g_str_equal(message_string(later, "comm_id"), comm_id) &&
            g_strcmp0(json_string_value(method), "update") == 0)
            return true;
    }
    return false;
}

static json_t *forward_comm(Server *server, const Message *request) {
    const char *id = message_string(request, "comm_id");
    if (!json_object_get(server->comms, id) || server->signals.terminate)
        return NULL;
    if (g_str_equal(request->type, "comm_close"))
        json_object_del(server->comms, id);
    frontend_begin(server, false, false);
    server->interpreter->comm(server->interpreter, &server->frontend, request->type, request->content,
                              update_is_queued(server, id));
    frontend_end(server);
    return NULL;
}

static json_t *answer_interrupt(Server *server, const Message *request) {
    server->signals.interrupts++;
    return json_pack("{s:s}", "status", "ok");
}

// To restart, the client starts a new process.
static json_t *answer_shutdown(Server *server, const Message *request) {
    server->signals.terminate = true;
    json_t *reply =
        json_pack("{s:s, s:b}", "status", "ok", "restart", message_flag(request, "restart", false));
    message_publish(server->connection, request, "shutdown_reply", json_incref(reply), NULL);
    return reply;
}

typedef struct {
    const char *type;
    const char *reply_type; // NULL if it has no reply
    json_t *(*answer)(Server *server, const Message *request);
    bool on_control; // it may come while a cell runs, so it never calls the interpreter
} RequestType;

static const RequestType REQUEST_TYPES[] = {
    {"execute_request", "execute_reply", execute_answer},
    {"complete_request", "complete_reply", answer_complete},
    {"inspect_request", "inspect_reply", answer_inspect},
    {"is_complete_request", "is_complete_reply", answer_is_complete},
    {"history_request", "history_reply", answer_history},
    {"comm_info_request", "comm_info_reply", answer_comm_info},
    {"comm_open", NULL, refuse_comm},
    {"comm_msg", NULL, forward_comm},
    {"comm_close", NULL, forward_comm},
    {"kernel_info_request", "kernel_info_reply", answer_kernel_info, .on_control = true},
    {"interrupt_request", "interrupt_reply", answer_interrupt, .on_control = true},
    {"shutdown_request", "shutdown_reply", answer_shutdown, .on_control = true},
};

static const RequestType *find_type(const Message *request) {
    for (size_t i = 0; i < G_N_ELEMENTS(REQUEST_TYPES); i++)
        if (g_str_equal(REQUEST_TYPES[i].type, request->type) &&
            (request->channel == CHANNEL_SHELL || REQUEST_TYPES[i].on_control))
            return &REQUEST_TYPES[i];
    return NULL;
}

static void publish_status(Server *server, const Message *request, const char *state) {
    message_publish(server->connection, request, "status", json_pack("{s:s}", "execution_state", state),
                    NULL);
}

// Where the content can't be read, handlers see an empty one: only a cell has someone to show an error to.
void requests_answer(Server *server, const Message *request) {
    publish_status(server, request, "busy");
    const RequestType *type = find_type(request);
    if (!type || request->problem) {
        g_autofree char *name = g_strescape(request->type, NULL);
        g_printerr("warpbook: %.80s: %s\n", name, type ? request->problem : "not a request for this channel");
    }
    json_t *reply = type ? type->answer(server, request) : NULL;
    if (reply)
        message_send(server->connection, request->channel, request, type->reply_type, reply);
    publish_status(server, request, "idle");
}
