reference_lib = static_library('reference', files('reference.c'), dependencies: base)
reference = declare_dependency(link_with: reference_lib, dependencies: base)
