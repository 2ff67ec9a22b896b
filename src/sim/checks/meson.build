sim_sources += files('accesses.c', 'counts.c', 'explain.c', 'findings.c', 'meetings.c', 'order.c', 'races.c',
                     'shadow.c', 'watch.c', 'written.c')
