display_sources = files(
  'annotated_source.c', 'array.c', 'assembly.c', 'axis.c', 'bundle.c', 'chart.c', 'colour_scale.c',
  'grid.c', 'histogram.c', 'image.c', 'legend.c', 'note.c', 'occupancy.c', 'page.c', 'plot.c', 'points.c',
  'roofline.c', 'series.c', 'svg.c', 'sweep_chart.c', 'table.c', 'timeline.c', 'units.c', 'warp_access.c',
)
display_lib = static_library('display', display_sources, dependencies: formats)
display = declare_dependency(link_with: display_lib, dependencies: formats)
