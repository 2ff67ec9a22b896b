#include "session/state/release.h"

#include "session/state/policy.h"

#include <malloc.h>

enum { ANSWER_CHECK_MS = 20 };

static gboolean dies_with_runner(gpointer name, gpointer variable, gpointer session) {
    return !session_keeps_variable(session, variable);
}

typedef enum { LOSS_NONE, LOSS_POSSIBLE, LOSS_NOT_KNOWN_YET } Loss;

// The kernel can't wait for the runner's answer here, since it has a front end to serve.
static Loss foresee_loss(Session *session) {
    Runner *runner = session->runner;
    if (!runner || !runner->is_used)
        return LOSS_NONE;
    if (runner->is_lost || runner->may_hold_state ||
        g_hash_table_find(session->scope->variables, dies_with_runner, session))
        return LOSS_POSSIBLE;
    if (!session->has_asked_runner) {
        runner_pause_rollback(runner);
        runner_post(runner, json_pack("{s:s}", "request", "holdings"));
        session->has_asked_runner = true;
    }
    json_auto_t *answer = runner_poll(runner);
    if (!answer)
        return LOSS_NOT_KNOWN_YET;
    return json_get_flag(answer, "holds_state") ? LOSS_POSSIBLE : LOSS_NONE;
}

static void release(Session *session, const Policy *policy, bool is_lossy) {
    if (!is_lossy || policy->releases_always) {
        g_autofree char *losses = session_end_runner(session, "was lost while the kernel was idle");
        if (is_lossy)
            session->release_note =
                g_strdup_printf("After %" G_GUINT64_FORMAT
                                " s with no cell, this kernel gave up the device for others to use. %s",
                                policy->idle_seconds, losses);
    }
    g_clear_pointer(&session->spare, runner_free);
    compiler_release(session->compiler);
    malloc_trim(0);
    session->is_released = true;
}

void release_postpone(Session *session) {
    session->idle_since = 0;
    session->is_released = session->has_asked_runner = false;
    g_autofree char *note = g_steal_pointer(&session->release_note);
    if (note)
        session_note(session, NOTE_WARNING, "%s", note);
}

int release_when_idle(Session *session) {
    Policy policy;
    policy_read(&policy, NULL);
    if (session->is_released || !policy.idle_seconds)
        return -1;
    session->idle_since = session->idle_since ? session->idle_since : g_get_monotonic_time();
    Deadline deadline = session->idle_since + (gint64)policy.idle_seconds * G_TIME_SPAN_SECOND;
    if (!deadline_passed(deadline))
        return deadline_left_ms(deadline);
    Loss loss = foresee_loss(session);
    if (loss == LOSS_NOT_KNOWN_YET)
        return ANSWER_CHECK_MS;
    release(session, &policy, loss == LOSS_POSSIBLE);
    return -1;
}
