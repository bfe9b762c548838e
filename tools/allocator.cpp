// How jemalloc behaves in the program. The index is far larger than the processor's address cache can map in small
// pages, and faulting those in one by one costs more than filling them; so the heap asks for huge pages. Freed
// memory goes back to the system within a second, even if the program is idle by then.

extern "C" {
const char* malloc_conf =
    "thp:always,dirty_decay_ms:1000,background_thread:true";  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables,misc-use-internal-linkage)
}
