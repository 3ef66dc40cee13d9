#include "pmu.h"

#include "host.h"
#include "nearest-name.h"

static char *read_text(const char *dir, const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename(dir, folder, name, NULL);
  char *text = NULL;

  return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

char *calor_pmu_read(const CalorPmu *pmu, const char *folder, const char *name)
{
  return strchr(name, '/') ? NULL : read_text(pmu->dir, folder, name);
}

static int compare_names(gconstpointer first, gconstpointer second)
{
  return strverscmp(*(char *const *)first, *(char *const *)second);
}

static GPtrArray *list_folder(const char *path)
{
  g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

  for (const char *name; dir && (name = g_dir_read_name(dir));) {
    if (!strchr(name, '.'))
      g_ptr_array_add(names, g_strdup(name));
  }
  g_ptr_array_sort(names, compare_names);
  return names;
}

GPtrArray *calor_pmu_list(const CalorPmu *pmu, const char *folder)
{
  g_autofree char *path = g_build_filename(pmu->dir, folder, NULL);

  return list_folder(path);
}

static void free_pmu(gpointer data)
{
  CalorPmu *pmu = data;

  g_clear_pointer(&pmu->cpus, g_array_unref);
  g_free(pmu->name);
  g_free(pmu->dir);
  g_free(pmu);
}

GPtrArray *calor_pmus_read(const char *dir)
{
  g_autoptr(GPtrArray) names = list_folder(dir);
  GPtrArray *pmus = g_ptr_array_new_with_free_func(free_pmu);

  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    g_autofree char *type = read_text(dir, name, "type");
    g_autofree char *cores = read_text(dir, name, "cpus");
    g_autofree char *units = read_text(dir, name, "cpumask");
    if (!type)
      continue;

    CalorPmu *pmu = g_new(CalorPmu, 1);
    *pmu = (CalorPmu){
      .name = g_strdup(name),
      .dir = g_build_filename(dir, name, NULL),
      .type = (guint32)g_ascii_strtoull(type, NULL, 10),
      .cpus = cores || units ? calor_host_parse_cpu_list(cores ? cores : units) : NULL,
      .is_core = cores || g_str_equal(name, "cpu"),
      .is_uncore = units && !cores,
    };
    g_ptr_array_add(pmus, pmu);
  }
  return pmus;
}

static gboolean is_numbered(const char *name, const char *stem)
{
  if (!g_str_has_prefix(name, stem))
    return FALSE;

  const char *rest = name + strlen(stem);
  return !*rest
         || (rest[0] == '_' && g_ascii_string_to_unsigned(rest + 1, 10, 0, G_MAXINT, NULL, NULL));
}

GPtrArray *calor_pmus_match(const GPtrArray *pmus, const char *name)
{
  GPtrArray *found = g_ptr_array_new();

  for (guint i = 0; i < pmus->len; i++) {
    CalorPmu *pmu = pmus->pdata[i];
    if (is_numbered(pmu->name, name) || (pmu->is_core && g_str_equal(name, "cpu")))
      g_ptr_array_add(found, pmu);
  }
  return found;
}

CalorCounter *calor_pmu_add_counter(const CalorPmu *pmu, GPtrArray *counters, guint64 config)
{
  CalorCounter *counter = calor_counter_add(counters, pmu->type, config);

  counter->cpus = pmu->cpus ? g_array_ref(pmu->cpus) : NULL;
  counter->core_type = pmu->is_core && pmu->cpus ? pmu->type : 0;
  counter->is_uncore = pmu->is_uncore;
  counter->is_always_precise = g_str_has_prefix(pmu->name, "ibs_");
  return counter;
}

static __u64 *find_field(struct perf_event_attr *attr, const char *name)
{
  const struct {
    const char *name;
    __u64 *field;
  } fields[] = {
    { "config", &attr->config },
    { "config1", &attr->config1 },
    { "config2", &attr->config2 },
    { "period", &attr->sample_period },
  };

  for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
    if (g_str_equal(name, fields[i].name))
      return fields[i].field;
  }
  return NULL;
}

/* A format is a field and its bits, lowest first, as in "config:0-7,32-35". Returns whether the
 * value fits. */
static gboolean deposit(const char *format, guint64 value, struct perf_event_attr *attr)
{
  g_auto(GStrv) parts = g_strsplit(format, ":", 2);
  __u64 *field = parts[0] && parts[1] ? find_field(attr, parts[0]) : NULL;

  if (!field)
    return FALSE;

  g_autoptr(GArray) bits = calor_host_parse_cpu_list(parts[1]);
  for (guint i = 0; i < bits->len; i++, value >>= 1) {
    guint bit = g_array_index(bits, guint, i) % 64;
    *field = (*field & ~(1ULL << bit)) | (value & 1) << bit;
  }
  return value == 0;
}

static gboolean read_value(const char *text, guint64 *value)
{
  gboolean is_hex = g_ascii_strncasecmp(text, "0x", 2) == 0;

  return g_ascii_string_to_unsigned(is_hex ? text + 2 : text, is_hex ? 16 : 10, 0, G_MAXUINT64,
                                    value, NULL);
}

static gboolean refuse_term(const CalorPmu *pmu, const char *name, GError **error)
{
  g_autoptr(GPtrArray) names = calor_pmu_list(pmu, "format");

  g_ptr_array_extend_and_steal(names, calor_pmu_list(pmu, "events"));
  g_autofree char *otherwise = g_strdup_printf("see the folders in %s", pmu->dir);
  g_autofree char *hint = calor_nearest_name_hint(name, names, otherwise);
  g_set_error(error, CALOR_EVENT_NAME_ERROR, 0, "%s has no term or event '%s'; %s", pmu->name, name,
              hint);
  return FALSE;
}

static gboolean encode_term(const CalorPmu *pmu, const char *term, CalorCounter *counter,
                            GError **error)
{
  g_auto(GStrv) parts = g_strsplit(term, "=", 2);
  const char *name = parts[0] ? parts[0] : "";
  g_autofree char *format = calor_pmu_read(pmu, "format", name);
  __u64 *field = find_field(&counter->attr, name);
  guint64 value = 1;

  if (!format && !field && name[0] == 'r'
      && g_ascii_string_to_unsigned(name + 1, 16, 0, G_MAXUINT64, &value, NULL)) {
    counter->attr.config = value;
    return TRUE;
  }
  if (!format && !field)
    return refuse_term(pmu, name, error);
  if ((parts[1] && !read_value(parts[1], &value))
      || (format && !deposit(format, value, &counter->attr))) {
    g_set_error(error, CALOR_EVENT_NAME_ERROR, 0,
                "'%s' does not suit %s; give a number that fits %s", term, pmu->name,
                format ? format : "64 bits");
    return FALSE;
  }
  if (!format)
    *field = value;
  return TRUE;
}

gboolean calor_pmu_encode(const CalorPmu *pmu, const char *terms, CalorCounter *counter,
                          GError **error)
{
  g_auto(GStrv) typed = g_strsplit(terms, ",", -1);

  for (char **term = typed; *term; term++) {
    g_autofree char *alias = calor_pmu_read(pmu, "events", g_strstrip(*term));
    g_auto(GStrv) plain = g_strsplit(alias ? alias : *term, ",", -1);

    for (char **each = plain; *each; each++) {
      if (g_str_has_prefix(*each, "name=")) {
        g_free(counter->name);
        counter->name = g_strdup(*each + strlen("name="));
      } else if (!encode_term(pmu, *each, counter, error)) {
        return FALSE;
      }
    }
  }
  return TRUE;
}
