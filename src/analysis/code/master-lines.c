#include "master-lines.h"

#include "source-blocks.h"

struct CalorMasterLines {
  const CalorProfile *profile;
  CalorBlockCache *cache;
};

CalorMasterLines *calor_master_lines_new(const CalorProfile *profile)
{
  CalorMasterLines *lines = g_new(CalorMasterLines, 1);
  *lines = (CalorMasterLines){ profile, calor_block_cache_new(profile, CALOR_BLOCK_MASTER) };
  return lines;
}

void calor_master_lines_free(CalorMasterLines *lines)
{
  calor_block_cache_free(lines->cache);
  g_free(lines);
}

CalorMasterAnswer calor_master_lines_find(CalorMasterLines *lines, guint32 line, guint result)
{
  GArray *blocks =
      calor_block_cache_get(lines->cache, calor_profile_line_file(lines->profile, line), result);
  if (blocks == NULL)
    return CALOR_MASTER_UNKNOWN;
  guint32 number = calor_profile_line_number(lines->profile, line, result);
  return calor_source_blocks_find(blocks, number) != NULL ? CALOR_MASTER_INSIDE
                                                          : CALOR_MASTER_OUTSIDE;
}
