// C++ names as a user wrote them: without our scopes (__wb_*), the namespace that NVRTC puts around
// static variables, and ABI tags. Both halves of a cell give a kernel the same name.
#pragma once

// "void ns::sum<float, 256>(float*)". A name that is not mangled comes back as it is.
char *demangle(const char *symbol);

// "ns::sum<float, 256>"
char *demangle_name(const char *symbol);

// Any text, with the mangled names in it demangled, and our namespaces taken out.
char *demangle_text(const char *text);
