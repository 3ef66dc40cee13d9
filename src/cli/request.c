#include "request.h"

#include "fetch.h"
#include "problems/problem-filter.h"
#include "result-dir.h"

enum {
  DEFAULT_DATA_LIMIT_MB = 1000
};

static GPtrArray *new_list(void)
{
  return g_ptr_array_new_null_terminated(1, NULL, TRUE);
}

CalorRequest *calor_request_new(const char *const *arguments)
{
  CalorRequest *request = g_new(CalorRequest, 1);
  *request = (CalorRequest){
    .arguments = g_strdupv((char **)arguments),
    .notices = g_ptr_array_new_with_free_func(g_free),
    .strings = g_string_chunk_new(256),
    .result_dirs = new_list(),
    .search_dirs = new_list(),
    .source_search_dirs = new_list(),
    .variables = new_list(),
    .knobs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
    .data_limit_mb = DEFAULT_DATA_LIMIT_MB,
    .n_runs = 1,
    .follow_child = TRUE,
    .embed_sources = TRUE,
    .shows_summary = TRUE,
    .auto_finalizes = TRUE,
    .format = CALOR_UNSET,
    .delimiter = CALOR_UNSET,
    .width = CALOR_UNSET,
    .groupings = g_array_new(FALSE, FALSE, sizeof(CalorGrouping)),
    .columns = g_ptr_array_new(),
    .sort_keys = g_array_new(FALSE, FALSE, sizeof(CalorSortKey)),
    .conditions = g_array_new(FALSE, FALSE, sizeof(CalorNamedCondition)),
    .times = g_array_new(FALSE, FALSE, sizeof(CalorTimeCondition)),
    .suppression_files = new_list(),
    .problem_conditions = g_array_new(FALSE, FALSE, sizeof(CalorProblemCondition)),
    .shows_inlines = TRUE,
    .call_stack_mode = CALOR_STACKS_USER_PLUS_ONE,
    .metric = CALOR_UNSET,
    .listed_grouping = CALOR_UNSET,
  };
  return request;
}

void calor_request_free(CalorRequest *request)
{
  g_strfreev(request->arguments);
  g_ptr_array_unref(request->notices);
  g_string_chunk_free(request->strings);
  g_ptr_array_unref(request->result_dirs);
  g_ptr_array_unref(request->search_dirs);
  g_ptr_array_unref(request->source_search_dirs);
  g_ptr_array_unref(request->variables);
  g_hash_table_unref(request->knobs);
  g_array_unref(request->groupings);
  g_ptr_array_unref(request->columns);
  g_array_unref(request->sort_keys);
  g_array_unref(request->conditions);
  g_array_unref(request->times);
  g_ptr_array_unref(request->suppression_files);
  g_array_unref(request->problem_conditions);
  g_free(request);
}

const char *calor_request_keep(CalorRequest *request, const char *text)
{
  return g_string_chunk_insert(request->strings, text);
}

void calor_request_notice(CalorRequest *request, const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(request->notices, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

/* A relative path counts from -user-data-dir. */
static char *result_path(const CalorRequest *request, const char *path)
{
  if (!request->user_data_dir || g_path_is_absolute(path))
    return g_strdup(path);
  return g_build_filename(request->user_data_dir, path, NULL);
}

CalorFilter *calor_request_filter(const CalorRequest *request)
{
  CalorFilter *filter = calor_filter_new();
  filter->call_stack_mode = request->call_stack_mode;
  filter->show_inlines = request->shows_inlines;
  filter->frames = request->frames;
  g_array_append_vals(filter->times, request->times->data, request->times->len);
  return filter;
}

CalorFinalization calor_request_finalization(const CalorRequest *request)
{
  if (request->target_system)
    return CALOR_FINALIZE_DURING_RUN;
  return request->auto_finalizes ? request->finalization : CALOR_FINALIZE_LATER;
}

char *calor_request_result_pattern(const CalorRequest *request)
{
  return result_path(request, request->result_dirs->pdata[0] ?: CALOR_DEFAULT_RESULT_PATTERN);
}

char **calor_request_find_results(const CalorRequest *request, GError **error)
{
  const GPtrArray *named = request->result_dirs;
  g_auto(GStrv) paths = g_new0(char *, named->len + 2);

  for (guint i = 0; i < named->len; i++) {
    const char *name = named->pdata[i];
    paths[i] = g_str_has_prefix(name, CALOR_ADDRESS_PREFIX)
                   ? calor_fetch_address(name, CALOR_LOGIN_ON_TERMINAL, NULL, error)
                   : result_path(request, name);
    if (!paths[i])
      return NULL;
  }
  if (!named->len)
    paths[0] = calor_result_dir_find_latest(request->user_data_dir ?: ".", error);
  return paths[0] ? g_steal_pointer(&paths) : NULL;
}
