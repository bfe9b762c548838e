// How jemalloc behaves in the program. The index is far larger than the processor's address cache can map in small
// pages, and faulting those in one by one costs more than filling them; so the heap asks for huge pages.

extern "C" {
const char* malloc_conf = "thp:always";  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables,misc-use-internal-linkage)
}
