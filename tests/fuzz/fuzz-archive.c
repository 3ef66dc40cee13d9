/* An archive unpacks into plain files under the cache, or is refused. */
#include "fuzz.h"
#include "job.h"

#include <ftw.h>

enum {
  BLOCK_SIZE = 512,
  CHECKSUM_OFFSET = 148,
  CHECKSUM_SIZE = 8,
  MAGIC_OFFSET = 257,
};

static void mend_checksum(guint8 *header)
{
  guint sum = 0;

  memset(header + CHECKSUM_OFFSET, ' ', CHECKSUM_SIZE);
  for (int i = 0; i < BLOCK_SIZE; i++)
    sum += header[i];
  g_snprintf((char *)header + CHECKSUM_OFFSET, CHECKSUM_SIZE, "%06o", sum);
}

/* The cache is cache/calor/results/KEY, at level 4. */
static int check_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
  static const char *const names[] = { "cache", "calor", "results", "in.calor", NULL };

  g_assert_true(S_ISREG(status->st_mode) || S_ISDIR(status->st_mode));
  g_assert_false(S_ISREG(status->st_mode) && status->st_mode & 07111);
  g_assert_true(place->level == 0 || place->level > 3
                || g_strv_contains(names, path + place->base));
  g_assert_true(place->level != 4 || S_ISDIR(status->st_mode));
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  const char *dir = fuzz_fresh_dir();
  g_autofree guint8 *tar = g_memdup2(data, size);
  g_autoptr(GError) error = NULL;

  for (gsize at = 0; at + BLOCK_SIZE <= size; at += BLOCK_SIZE) {
    if (memcmp(tar + at + MAGIC_OFFSET, "ustar", strlen("ustar")) == 0)
      mend_checksum(tar + at);
  }

  g_autofree char *path = fuzz_write("in.calor", tar, size);
  g_autoptr(CalorJob) job = calor_job_find(path, &error);
  g_assert_true((job != NULL) != (error != NULL));
  g_assert_cmpint(nftw(dir, check_entry, 16, FTW_PHYS), ==, 0);
  return 0;
}
