// In code, a buffer's name is a pointer variable, which a cell may change. When names have only changed
// places, as after std::swap, the buffers are renamed to match. Any other change is recorded in the Pointer
// of the buffer that has the name.
#pragma once

#include "session/state/buffers.h"

// Takes in a "pointed" event from the runner.
void buffer_names_take_event(Session *session, const json_t *event);

// Renames the buffers whose names have changed places. The runner, if there is one, must be serving requests.
void buffer_names_settle(Session *session);

// Points the name at the start of its own buffer again.
void buffer_names_reset(Session *session, Buffer *buffer);

// The memory of the buffer `freed` is gone: resets the names that pointed into it, with a note.
void buffer_names_release(Session *session, const char *freed);

// Gives a new runner, which has mapped `buffers`, the names that code has changed.
bool buffer_names_send(Session *session, GHashTable *buffers, Runner *runner, GError **error);

// "points to b + 4", or NULL if the name points at the start of its own buffer.
char *buffer_name_remark(const Buffer *buffer);

// The first call for a snapshot saves what these interned names mean, and a call for another repeat
// restores that.
void buffer_names_checkpoint(Session *session, guint snapshot, guint repeat, const GPtrArray *names);
void buffer_names_forget(Session *session, guint snapshot);
