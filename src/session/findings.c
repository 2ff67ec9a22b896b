#include "session/findings.h"

bool findings_show(const Run *run, const json_t *reply, GError **error) {
    size_t index;
    json_t *finding;
    json_array_foreach(run->findings, index, finding) {
        g_autofree char *text = position_message(run_report_position(run, finding), run->reading.cell,
                                                 json_get_text(finding, "message"));
        session_note(run->session, NOTE_WARNING, "%s", text);
    }
    return true;
}
