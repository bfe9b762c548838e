/* The interface of a StreamHub clustering plug-in. This header needs no other file of StreamHub, and a plug-in links
 * against nothing. It is C99, and C++ may include it.
 *
 * A plug-in is a shared object that defines streamhub_cluster_entry(). StreamHub makes one state for each channel,
 * and asks it where each new subscription should go. Any answer gives the same matches; a good one gives them sooner.
 *
 * Threads   A call has its state to itself, though not always on the same thread. Calls on different states overlap.
 * Memory    What StreamHub passes in is valid until the call returns. A state is not told of removals, so it must not
 *           grow with the subscriptions.
 * Errors    A function that can fail returns NULL on success, and otherwise a UTF-8 message for a person. StreamHub
 *           copies the message before it next uses that state. No C++ exception may leave a function.
 * Versions  The struct grows only at its end, and `size` says how far it goes. Any other change raises the version.
 */

#ifndef STREAMHUB_CLUSTER_H
#define STREAMHUB_CLUSTER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define STREAMHUB_CLUSTER_VERSION 1

/* Leaves the choice to the hash of the id, as does any other number that is no partition. */
#define STREAMHUB_ANY_PARTITION UINT32_MAX

/* Every field must be set. */
typedef struct streamhub_cluster_plugin {
  uint32_t version; /* STREAMHUB_CLUSTER_VERSION */
  uint32_t size;    /* sizeof(streamhub_cluster_plugin) */

  /* Names the scheme. A snapshot is given only to a plug-in with the name of the one that took it. */
  const char* name;

  /* Makes a state. A failure stops a server's start; one that runs goes on without the clustering. */
  const char* (*create)(void** state, uint32_t partitions);
  void (*destroy)(void* state);

  /* The partition, from 0, that suits a new subscription. StreamHub takes another if that one is too full. The filter
   * is a client's, unchecked, and is followed by a zero byte. `sizes` has each partition's number of subscriptions. */
  uint32_t (*prefer)(void* state, uint64_t id, const char* filter, size_t filter_size, const uint64_t* sizes);

  /* Passes the whole state to `write`, in any number of pieces. StreamHub adds a checksum. */
  void (*snapshot)(const void* state, void (*write)(void* sink, const void* data, size_t size), void* sink);

  /* Fills a new state, for as many partitions, from a snapshot. Its bytes may lie at any alignment. */
  const char* (*restore)(void* state, const char* snapshot, size_t size);
} streamhub_cluster_plugin;

/* What it returns must last as long as the process. A plug-in is never unloaded. */
__attribute__((visibility("default"))) const streamhub_cluster_plugin* streamhub_cluster_entry(void);

#ifdef __cplusplus
}
#endif

#endif
