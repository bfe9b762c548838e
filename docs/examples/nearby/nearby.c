/* A filtering plug-in for points within a distance.
 *
 * The filter "3 4 10" matches the events whose attributes x and y lie within 10 of the point (3, 4). To stay short,
 * it scans one array of circles; a plug-in for many subscriptions would keep a grid or a tree.
 */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "streamhub_filter.h"

typedef struct {
  uint64_t id;
  double x, y, radius;
} Circle;

typedef struct {
  Circle* circles;
  size_t count, capacity;
} Nearby;

static const char* const out_of_memory = "nearby: out of memory";

static const char* reserve(Nearby* nearby, size_t count) {
  if (count <= nearby->capacity) return NULL;
  Circle* circles = realloc(nearby->circles, 2 * count * sizeof(Circle));
  if (circles == NULL) return out_of_memory;
  nearby->circles = circles;
  nearby->capacity = 2 * count;
  return NULL;
}

/* The place of a subscription, or `count` if it has none. */
static size_t find(const Nearby* nearby, uint64_t id) {
  size_t place = 0;
  while (place < nearby->count && nearby->circles[place].id != id) ++place;
  return place;
}

static int parse(streamhub_bytes filter, Circle* circle) {
  int length = 0;
  return sscanf(filter.data, "%lf %lf %lf %n", &circle->x, &circle->y, &circle->radius, &length) == 3 &&
         (size_t)length == filter.size && isfinite(circle->x) && isfinite(circle->y) && circle->radius >= 0;
}

static int is_number(streamhub_value value) {
  return value.kind == STREAMHUB_INTEGER || value.kind == STREAMHUB_LARGE_INTEGER || value.kind == STREAMHUB_REAL;
}

static const char* nearby_create(void** state) {
  *state = calloc(1, sizeof(Nearby));
  return *state == NULL ? out_of_memory : NULL;
}

static void nearby_destroy(void* state) {
  Nearby* nearby = state;
  free(nearby->circles);
  free(nearby);
}

static const char* nearby_put(void* state, uint64_t id, streamhub_bytes filter) {
  Nearby* nearby = state;
  Circle circle = {.id = id};
  if (!parse(filter, &circle)) return "expected X Y RADIUS, such as 3 4 10";
  const size_t place = find(nearby, id);
  const char* error = reserve(nearby, place + 1);
  if (error != NULL) return error;
  nearby->circles[place] = circle;
  if (place == nearby->count) ++nearby->count;
  return NULL;
}

static void nearby_remove(void* state, uint64_t id) {
  Nearby* nearby = state;
  const size_t place = find(nearby, id);
  nearby->circles[place] = nearby->circles[--nearby->count];
}

static void nearby_match(const void* state, const streamhub_batch* batch) {
  const Nearby* nearby = state;
  for (size_t event = 0; event < batch->events; ++event) {
    const streamhub_value x = batch->attribute(batch, event, "x");
    const streamhub_value y = batch->attribute(batch, event, "y");
    if (!is_number(x) || !is_number(y)) continue;
    for (size_t place = 0; place < nearby->count; ++place) {
      const Circle* circle = &nearby->circles[place];
      const double dx = x.number - circle->x, dy = y.number - circle->y;
      if (dx * dx + dy * dy <= circle->radius * circle->radius) batch->report(batch, event, circle->id);
    }
  }
}

static void nearby_snapshot(const void* state, void (*write)(void*, const void*, size_t), void* sink) {
  const Nearby* nearby = state;
  write(sink, nearby->circles, nearby->count * sizeof(Circle));
}

static const char* nearby_restore(void* state, streamhub_bytes snapshot) {
  Nearby* nearby = state;
  if (snapshot.size % sizeof(Circle) != 0) return "nearby: the snapshot is no list of circles";
  const size_t count = snapshot.size / sizeof(Circle);
  const char* error = reserve(nearby, count);
  if (error != NULL || count == 0) return error;
  memcpy(nearby->circles, snapshot.data, snapshot.size);
  nearby->count = count;
  return NULL;
}

const streamhub_filter_plugin* streamhub_filter_entry(void) {
  static const streamhub_filter_plugin plugin = {
      .version = STREAMHUB_FILTER_VERSION,
      .size = sizeof plugin,
      .name = "nearby",
      .create = nearby_create,
      .destroy = nearby_destroy,
      .put = nearby_put,
      .remove = nearby_remove,
      .match = nearby_match,
      .snapshot = nearby_snapshot,
      .restore = nearby_restore,
  };
  return &plugin;
}
