/* What describes a recording: its events, build ids and host. A file has these in its header, and a
 * pipe in records. */
#include "events/generic-events.h"
#include "perf-data-private.h"

#include "hex-text.h"
#include "host.h"
#include "text.h"

#define BUILD_ID_HAS_SIZE (1 << 15)
#define UPDATE_NAME 2

enum {
  MAX_CPU_LIST_LENGTH = 1024,
};

/* For a file that was cut before the names. */
static char *generic_name(const struct perf_event_attr *attr)
{
  /* The high half of a hardware event names the kind of core. */
  for (const CalorGenericEvent *event = calor_generic_events(); event->name; event++) {
    if (event->type == attr->type && event->config == (guint32)attr->config)
      return g_strdup(event->name);
  }
  return g_strdup_printf("type=%u/config=0x%llx", attr->type, attr->config);
}

gboolean calor_perf_add_event(CalorPerfData *data, CalorCursor attr, CalorCursor ids)
{
  if (attr.failed || ids.failed || calor_perf_left(&attr) < PERF_ATTR_SIZE_VER0
      || data->events->len == CALOR_PERF_MAX_EVENTS)
    return FALSE;

  CalorPerfEvent *event = g_new0(CalorPerfEvent, 1);
  event->index = data->events->len;
  memcpy(&event->attr, attr.next, MIN(calor_perf_left(&attr), sizeof event->attr));
  event->name = generic_name(&event->attr);
  g_ptr_array_add(data->events, event);
  while (calor_perf_left(&ids) >= sizeof(guint64))
    g_hash_table_insert(data->events_by_id, GSIZE_TO_POINTER(calor_perf_u64(&ids)), event);
  return TRUE;
}

char *calor_perf_build_id(CalorCursor bytes, gsize size)
{
  size = MIN(size, calor_perf_left(&bytes));
  return size > 0 ? calor_hex_text(bytes.next, size) : NULL;
}

static char *get_string(CalorCursor *cursor)
{
  return calor_perf_text(calor_perf_take(cursor, calor_perf_u32(cursor), 1));
}

static void read_build_id(CalorPerfData *data, guint16 misc, CalorCursor body)
{
  guint mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;

  calor_perf_u32(&body); /* the machine, as the pid of a guest */
  CalorCursor bytes = calor_perf_take(&body, CALOR_PERF_BUILD_ID_SIZE, 1);
  guint8 size = (guint8)calor_perf_u32(&body);
  char *id = calor_perf_build_id(bytes, misc & BUILD_ID_HAS_SIZE ? size : CALOR_PERF_BUILD_ID_SIZE);

  if (id && !body.failed && (mode == PERF_RECORD_MISC_USER || mode == PERF_RECORD_MISC_KERNEL))
    g_hash_table_insert(data->build_ids, calor_perf_text(body), id);
  else
    g_free(id);
}

static void read_build_ids(CalorPerfData *data, CalorCursor section)
{
  while (!section.failed && calor_perf_left(&section) > 0) {
    calor_perf_u32(&section); /* the type */
    guint16 misc = (guint16)calor_perf_number(&section, sizeof misc);
    guint64 size = calor_perf_number(&section, sizeof(guint16));
    read_build_id(data, misc,
                  calor_perf_take(&section, size - sizeof(struct perf_event_header), 1));
  }
}

static void read_host_name(CalorPerfData *data, CalorCursor section)
{
  calor_text_replace(&data->host->name, get_string(&section));
}

static void read_release(CalorPerfData *data, CalorCursor section)
{
  calor_text_replace(&data->host->kernel, get_string(&section));
}

static void read_architecture(CalorPerfData *data, CalorCursor section)
{
  calor_text_replace(&data->architecture, get_string(&section));
}

static void read_cpu_model(CalorPerfData *data, CalorCursor section)
{
  calor_text_replace(&data->host->cpu_model, get_string(&section));
}

/* In KiB, as in /proc/meminfo. */
static void read_memory(CalorPerfData *data, CalorCursor section)
{
  data->host->memory_bytes = calor_perf_u64(&section) << 10;
}

static void read_command_line(CalorPerfData *data, CalorCursor section)
{
  GPtrArray *words = g_ptr_array_new();

  for (guint32 n_left = calor_perf_u32(&section); n_left > 0 && !section.failed; n_left--)
    g_ptr_array_add(words, get_string(&section));
  g_ptr_array_add(words, NULL);
  g_strfreev(data->command_line);
  data->command_line = (char **)g_ptr_array_free(words, FALSE);
}

/* They are in the order of the events. */
static void read_event_names(CalorPerfData *data, CalorCursor section)
{
  guint32 n_events = calor_perf_u32(&section);
  guint32 attr_size = calor_perf_u32(&section);

  for (guint i = 0; n_events == data->events->len && i < n_events; i++) {
    calor_perf_take(&section, attr_size, 1);
    guint32 n_ids = calor_perf_u32(&section);
    g_autofree char *name = get_string(&section);
    if (name[0] != '\0')
      calor_text_replace(&((CalorPerfEvent *)data->events->pdata[i])->name, g_steal_pointer(&name));
    calor_perf_take(&section, n_ids, sizeof(guint64));
  }
}

/* Reads lists of CPUs that share a package, or a core. A core is named by its first CPU. */
static void read_siblings(CalorCursor *section, CalorCpu *cpus, gboolean are_packages)
{
  guint32 n_lists = calor_perf_u32(section);

  for (guint list = 0, n_seen = 0; list < n_lists && n_seen < CALOR_MAX_CPUS && !section->failed;
       list++) {
    g_autofree char *text = get_string(section);
    g_autoptr(GArray) ids =
        calor_host_parse_cpu_list(strlen(text) < MAX_CPU_LIST_LENGTH ? text : "");

    for (guint i = 0; i < ids->len; i++, n_seen++) {
      guint id = g_array_index(ids, guint, i);
      if (are_packages)
        cpus[id] = (CalorCpu){ id, id, list, TRUE };
      else
        cpus[id].core = g_array_index(ids, guint, 0);
    }
  }
}

static void read_topology(CalorPerfData *data, CalorCursor section)
{
  g_autofree CalorCpu *cpus = g_new0(CalorCpu, CALOR_MAX_CPUS);

  if (data->host->cpus->len > 0)
    return;
  read_siblings(&section, cpus, TRUE);
  read_siblings(&section, cpus, FALSE);
  for (guint id = 0; id < CALOR_MAX_CPUS && !section.failed; id++)
    if (cpus[id].allowed)
      g_array_append_val(data->host->cpus, cpus[id]);
}

/* By their bits in the header. */
static void (*const feature_readers[])(CalorPerfData *data, CalorCursor section) = {
  [2] = read_build_ids,     [3] = read_host_name,    [4] = read_release,
  [6] = read_architecture,  [8] = read_cpu_model,    [10] = read_memory,
  [11] = read_command_line, [12] = read_event_names, [13] = read_topology,
};

gboolean calor_perf_wants_feature(guint64 feature)
{
  return feature < G_N_ELEMENTS(feature_readers) && feature_readers[feature];
}

void calor_perf_read_feature(CalorPerfData *data, guint64 feature, CalorCursor section)
{
  if (calor_perf_wants_feature(feature))
    feature_readers[feature](data, section);
}

static void read_attr_record(CalorPerfData *data, CalorCursor body)
{
  CalorCursor start = body;

  calor_perf_u32(&start); /* the type, which the size follows */
  CalorCursor attr = calor_perf_take(&body, calor_perf_u32(&start), 1);
  data->n_malformed += !calor_perf_add_event(data, attr, body);
}

static void read_update(CalorPerfData *data, CalorCursor body)
{
  guint64 type = calor_perf_u64(&body);
  CalorPerfEvent *event =
      g_hash_table_lookup(data->events_by_id, GSIZE_TO_POINTER(calor_perf_u64(&body)));

  if (event && type == UPDATE_NAME && !body.failed)
    calor_text_replace(&event->name, calor_perf_text(body));
}

void calor_perf_read_description(CalorPerfData *data, const struct perf_event_header *header,
                                 CalorCursor body)
{
  if (header->type == CALOR_PERF_RECORD_ATTR) {
    read_attr_record(data, body);
  } else if (header->type == CALOR_PERF_RECORD_BUILD_ID) {
    read_build_id(data, header->misc, body);
  } else if (header->type == CALOR_PERF_RECORD_EVENT_UPDATE) {
    read_update(data, body);
  } else if (header->type == CALOR_PERF_RECORD_THREAD_MAP && calor_perf_u64(&body) > 0) {
    data->target_pid = (gint32)calor_perf_u64(&body);
  } else if (header->type == CALOR_PERF_RECORD_FEATURE) {
    guint64 feature = calor_perf_u64(&body);
    calor_perf_read_feature(data, feature, body);
  }
}
