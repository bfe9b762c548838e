/* The interface of a StreamHub filtering plug-in. This header needs no other file of StreamHub, and a plug-in links
 * against nothing. It is C99, and C++ may include it.
 *
 * A plug-in is a shared object that defines streamhub_filter_entry(). StreamHub makes one state for each channel in
 * each M slice, and treats filters as bytes that only the plug-in understands.
 *
 * Threads   `match` and `snapshot` may run on one state on several threads at once, so they must not change it. Every
 *           other call has the state to itself, though not always on the same thread. Calls on different states
 *           overlap freely.
 * Memory    What StreamHub passes in is valid until the call returns.
 * Errors    A function that can fail returns NULL on success, and otherwise a UTF-8 message for a person. StreamHub
 *           copies the message before it next uses that state. No C++ exception may leave a function.
 * Versions  A struct grows only at its end, and `size` says how far it goes. Any other change raises the version.
 */

#ifndef STREAMHUB_FILTER_H
#define STREAMHUB_FILTER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define STREAMHUB_FILTER_VERSION 1

/* Not followed by a zero byte, unless a function says so. */
typedef struct streamhub_bytes {
  const char* data;
  size_t size;
} streamhub_bytes;

enum {
  STREAMHUB_NULL, /* also an attribute that is absent */
  STREAMHUB_BOOLEAN,
  STREAMHUB_INTEGER,
  STREAMHUB_LARGE_INTEGER, /* 2^63 and above: cast `integer` to uint64_t */
  STREAMHUB_REAL,
  STREAMHUB_TEXT,
  STREAMHUB_ARRAY,
  STREAMHUB_OBJECT
};

/* A JSON value. The fields that its kind does not use are zero. */
typedef struct streamhub_value {
  uint32_t kind;
  int64_t integer;       /* an integer, or a boolean as 0 or 1 */
  double number;         /* any kind of number, rounded to the nearest double */
  streamhub_bytes bytes; /* a text as UTF-8; for an array or an object, what `next` has still to read */
} streamhub_value;

/* The events of one call of `match`, numbered from 0. Values point into the events as they arrived. Call these
 * functions only on the thread that called `match`. */
typedef struct streamhub_batch streamhub_batch;
struct streamhub_batch {
  uint32_t size; /* of this struct */
  size_t events;
  void* host; /* StreamHub's own */

  /* A top-level attribute. */
  streamhub_value (*attribute)(const streamhub_batch* batch, size_t event, const char* name);

  /* All attributes, as one object. */
  streamhub_value (*attributes)(const streamhub_batch* batch, size_t event);

  streamhub_bytes (*payload)(const streamhub_batch* batch, size_t event);

  /* Takes the first item off an array or an object, or returns 0 if none is left. `name` may be NULL. Of members
   * that share a name, the last counts. */
  int (*next)(streamhub_value* container, streamhub_bytes* name, streamhub_value* item);

  /* Says that an event matches a subscription. Any order will do. Repeats and unknown ids are ignored. */
  void (*report)(const streamhub_batch* batch, size_t event, uint64_t id);
};

/* Every field must be set. */
typedef struct streamhub_filter_plugin {
  uint32_t version; /* STREAMHUB_FILTER_VERSION */
  uint32_t size;    /* sizeof(streamhub_filter_plugin) */

  /* Names the scheme. A snapshot is given only to a plug-in with the name of the one that took it. */
  const char* name;

  /* Makes a state without subscriptions. A failure stops a server's start, and later refuses a subscription. */
  const char* (*create)(void** state);
  void (*destroy)(void* state);

  /* Adds a subscription, or replaces the filter of the one with this id. The filter is a client's, unchecked, and is
   * followed by a zero byte. A refusal goes to that client, and must leave the state as it was. */
  const char* (*put)(void* state, uint64_t id, streamhub_bytes filter);

  /* The id is in use. */
  void (*remove)(void* state, uint64_t id);

  void (*match)(const void* state, const streamhub_batch* batch);

  /* Passes the whole state to `write`, in any number of pieces. StreamHub adds a checksum. */
  void (*snapshot)(const void* state, void (*write)(void* sink, const void* data, size_t size), void* sink);

  /* Fills a new state from a snapshot, whose bytes may lie at any alignment. If that fails, the state is destroyed. */
  const char* (*restore)(void* state, streamhub_bytes snapshot);
} streamhub_filter_plugin;

/* What it returns must last as long as the process. A plug-in is never unloaded. */
__attribute__((visibility("default"))) const streamhub_filter_plugin* streamhub_filter_entry(void);

#ifdef __cplusplus
}
#endif

#endif
