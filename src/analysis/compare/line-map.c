#include "line-map.h"

#include "code/listing-source.h"
#include "text-diff.h"

void calor_line_map_align(CalorProfile *profile, CalorSourceFile *file)
{
  const CalorSourceFile *previous = (const CalorSourceFile *)file->entity.previous;
  if (previous == NULL || g_str_equal(previous->info.hash, file->info.hash))
    return;
  g_autofree char *old_text = calor_stored_text(profile, previous, NULL);
  g_autofree char *new_text = calor_stored_text(profile, file, NULL);
  if (old_text == NULL || new_text == NULL)
    return;
  g_autoptr(GArray) pairs = calor_text_diff(old_text, new_text);
  file->to_previous = calor_profile_alloc(profile, pairs->len + 1, sizeof(guint32));
  file->from_previous = calor_profile_alloc(profile, pairs->len + 1, sizeof(guint32));
  for (guint i = 0; i < pairs->len; i++) {
    CalorLinePair pair = g_array_index(pairs, CalorLinePair, i);
    pair.first += pair.moved_from;
    if (pair.first != 0 && pair.second != 0) {
      file->to_previous[pair.second] = pair.first;
      file->from_previous[pair.first] = pair.second;
    }
    file->n_previous_lines = MAX(file->n_previous_lines, pair.first);
    file->n_lines = MAX(file->n_lines, pair.second);
  }
}

const CalorSourceFile *calor_file_version(const CalorProfile *profile, guint32 file, guint result)
{
  const CalorSourceFile *version = file > CALOR_NO_SOURCE ? profile->files->pdata[file] : NULL;
  while (version != NULL && version->result != result)
    version = (const CalorSourceFile *)version->entity.previous;
  return version;
}

const CalorFunctionEntity *calor_function_version(const CalorProfile *profile, guint32 function,
                                                  guint result)
{
  for (const CalorEntity *at = profile->functions->pdata[function]; at != NULL; at = at->previous) {
    const CalorFunctionEntity *version = (const CalorFunctionEntity *)at;
    if (version->image != NULL && version->image->result == result)
      return version;
  }
  return profile->functions->pdata[function];
}

static guint32 map_number(const guint32 *map, guint32 n_lines, guint32 number)
{
  if (map == NULL)
    return number;
  return number <= n_lines ? map[number] : 0;
}

static guint64 first_appearance(const CalorSourceFile *version, guint32 number)
{
  while (version->entity.previous != NULL) {
    guint32 earlier = map_number(version->to_previous, version->n_lines, number);
    if (earlier == 0)
      break;
    version = (const CalorSourceFile *)version->entity.previous;
    number = earlier;
  }
  return calor_pack_ids(version->result, number);
}

guint32 calor_line_intern(CalorProfile *profile, guint result, guint32 file, guint32 number,
                          guint32 function)
{
  const CalorSourceFile *version = calor_file_version(profile, file, result);
  if (version == NULL || number == 0)
    return calor_intern(&profile->lines, 0, function);
  return calor_intern(&profile->lines, file, first_appearance(version, number));
}

guint32 calor_line_lookup(const CalorProfile *profile, guint result, guint32 file, guint32 number)
{
  const CalorSourceFile *version = calor_file_version(profile, file, result);
  if (version == NULL)
    return 0;
  return calor_intern_lookup(&profile->lines, file, first_appearance(version, number));
}

guint32 calor_line_intern_late(CalorProfile *profile, guint result, guint32 file, guint32 number)
{
  const CalorSourceFile *version = calor_file_version(profile, file, result);
  if (version == NULL || number == 0)
    return 0;
  guint64 origin = first_appearance(version, number);
  guint32 line = calor_intern_lookup(&profile->lines, file, origin);
  return line != 0 ? line
                   : profile->lines.n_keys + calor_intern(&profile->late_lines, file, origin);
}

static CalorKey line_key(const CalorProfile *profile, guint32 line)
{
  guint32 n_early = profile->lines.n_keys;
  return line <= n_early ? profile->lines.keys[line] : profile->late_lines.keys[line - n_early];
}

guint32 calor_profile_line_file(const CalorProfile *profile, guint32 line)
{
  return line != 0 ? (guint32)line_key(profile, line).first : 0;
}

guint32 calor_profile_line_number(const CalorProfile *profile, guint32 line, guint result)
{
  guint32 file = calor_profile_line_file(profile, line);
  if (file == 0)
    return 0;
  guint64 origin = line_key(profile, line).second;
  guint32 number = (guint32)origin;
  const CalorSourceFile *version = calor_file_version(profile, file, (guint)(origin >> 32));
  while (version->result != result) {
    version = (const CalorSourceFile *)version->entity.next;
    if (version == NULL)
      return 0;
    number = map_number(version->from_previous, version->n_previous_lines, number);
  }
  return number;
}

guint32 calor_line_latest_number(const CalorProfile *profile, guint32 line)
{
  guint32 number = 0;
  for (guint result = profile->n_results; result > 0 && number == 0; result--)
    number = calor_profile_line_number(profile, line, result - 1);
  return number;
}
