// The statements become the body of __wb_cell(), whose frame the runner keeps: so a top-level variable is a
// true local, and a later cell binds a reference to it by name and type.
#include "cell/host.h"

void write_statements(Host *host) {
    write_code(host->writer, "WB_EXPORT __wb::Status __wb_cell() {");
    write_bindings(host);
    g_autoptr(GHashTable) in_block = g_hash_table_new(NULL, NULL);
    int depth = 1;
    write_code(host->writer, "{");
    for (guint index = 0; index < host->reading->statements->len; index++) {
        Item *statement = host->reading->statements->pdata[index];
        guint name_count = statement->kind == ITEM_VARIABLE ? statement->names->len : 0;
        for (guint at = 0; at < name_count; at++) {
            if (!g_hash_table_add(in_block, statement->names->pdata[at])) { // declared again
                write_code(host->writer, "{");
                depth++;
            }
        }
        write_code(host->writer, "warpbook_at(%u);", index);
        write_host_tokens(host, statement->tokens, NULL, NULL, NULL);
        for (guint at = 0; at < name_count; at++) {
            const Variable *variable =
                reading_declared(host->reading, statement, statement->names->pdata[at]);
            if (scope_variable(host->scope, variable->name) == variable)
                write_slot_update(host, variable->name);
            if (!variable->is_buffer && !variable->is_parameter)
                write_code(host->writer, "__wb::declare(\"%s\", %s, sizeof %s, 0);", variable->name,
                           variable->name, variable->name);
        }
    }
    write_code(host->writer, "return 0;");
    for (; depth >= 0; depth--)
        write_code(host->writer, "}");
}
