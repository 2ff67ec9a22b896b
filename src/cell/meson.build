cell_sources = files('closure.c', 'condition.c', 'describe.c', 'device_statics.c', 'device_unit.c', 'extended_lambda.c', 'graph.c', 'item.c',
                     'launches.c', 'lexer.c', 'libraries.c', 'macros.c', 'members.c', 'mentions.c', 'namesakes.c',
                     'old_forms.c', 'origin.c', 'preprocessor.c', 'reader.c', 'scope.c', 'signature.c', 'source.c',
                     'splitter.c', 'stale.c', 'syntax.c', 'token.c', 'type_name.c', 'variable.c', 'view.c',
                     'writer.c')
cell_sources += files('host_definitions.c', 'host_statements.c', 'host_unit.c', 'host_variables.c')
cell_sources += files('constants.c', 'global_uses.c', 'lookup.c')
cell_sources += files('cut.c', 'declared_type.c', 'implicit.c')
cell_sources += files('declared_names.c', 'inclusion.c', 'pragmas.c', 'system_headers.c', 'system_macros.c')
cell_lib = static_library('cell', cell_sources, dependencies: [base, libdl])
cell = declare_dependency(link_with: cell_lib, dependencies: [base, libdl])
