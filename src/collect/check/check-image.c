#include "check-image.h"

#include "clocks.h"
#include "fd.h"
#include "recorder/recorder-private.h"
#include "symbol-types.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/mman.h>

#define FINDING_DELAY_NS (2 * CALOR_NS_PER_S)

enum {
  READ_SIZE = 64 << 10,
  /* In one call, so that the collector goes on answering. */
  MAX_READS = 64,
  MAX_MAPS_SIZE = 16 << 20,
};

static const CalorCheckBoard *map_board(const char *stem)
{
  g_autofree char *path = g_strconcat(stem, CALOR_CHECK_BOARD_SUFFIX, NULL);
  g_auto(CalorFd) fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status;

  if (fstat(fd, &status) != 0 || status.st_size != sizeof(CalorCheckBoard))
    return NULL;

  void *memory = mmap(NULL, sizeof(CalorCheckBoard), PROT_READ, MAP_SHARED, fd, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

CalorCheckImage *calor_check_image_open(CalorCheckContext *context, const char *stem)
{
  const CalorCheckBoard *board = map_board(stem);

  if (!board)
    return NULL;

  CalorCheckImage *image = g_new0(CalorCheckImage, 1);
  g_autofree char *name = g_strndup(board->name, sizeof board->name);
  image->context = context;
  image->stem = g_strdup(stem);
  image->board = board;
  image->pid = board->pid;
  image->host = board->host;
  image->start_ns =
      CLAMP(board->start_ns, context->recorder->options.start_ns, calor_monotonic_ns());
  image->name = g_utf8_make_valid(name, -1);
  image->process =
      calor_recorder_exec(context->recorder, NULL, image->pid, image->name, image->start_ns);
  image->threads = g_hash_table_new(NULL, NULL);
  image->findings = g_ptr_array_new_with_free_func((GDestroyNotify)calor_finding_free);
  if (image->host == CALOR_CHECK_UNDER_HELGRIND)
    image->xml = calor_helgrind_xml_new(image->findings);
  else if (image->host == CALOR_CHECK_UNDER_SANITIZER)
    image->log = calor_sanitizer_log_new(image->findings, image->pid);
  return image;
}

static char *name_report(const CalorCheckImage *image)
{
  return image->xml ? g_strconcat(image->stem, CALOR_CHECK_XML_SUFFIX, NULL)
                    : g_strdup_printf("%s.%u", image->stem, image->pid);
}

void calor_check_image_free(CalorCheckImage *image)
{
  static const char *const suffixes[] = { CALOR_CHECK_BOARD_SUFFIX, CALOR_CHECK_MAPS_SUFFIX,
                                          CALOR_CHECK_LOG_SUFFIX };
  g_autofree char *report = name_report(image);

  g_unlink(report);
  for (gsize i = 0; i < G_N_ELEMENTS(suffixes); i++) {
    g_autofree char *path = g_strconcat(image->stem, suffixes[i], NULL);
    g_unlink(path);
  }
  munmap((void *)image->board, sizeof *image->board);
  g_clear_pointer(&image->xml, calor_helgrind_xml_free);
  g_clear_pointer(&image->log, calor_sanitizer_log_free);
  g_ptr_array_unref(image->findings);
  g_hash_table_unref(image->threads);
  g_free(image->name);
  g_free(image->stem);
  g_free(image);
}

static void read_maps(CalorCheckImage *image)
{
  g_autofree char *path = g_strconcat(image->stem, CALOR_CHECK_MAPS_SUFFIX, NULL);
  g_auto(CalorFd) fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status;

  while (fstat(fd, &status) == 0 && (guint64)status.st_size > image->maps_offset) {
    gsize size = MIN(status.st_size - image->maps_offset, MAX_MAPS_SIZE);
    g_autofree char *text = g_malloc0(size + 1);
    char *end = pread(fd, text, size, (off_t)image->maps_offset) > 0 ? strrchr(text, '\n') : NULL;
    if (!end)
      return;
    end[1] = '\0';
    image->maps_offset += end + 1 - text;
    calor_recorder_map_listed(image->context->recorder, image->process, text);
  }
}

/* Returns whether there may be more. */
static gboolean read_report(CalorCheckImage *image)
{
  g_autofree char *path = name_report(image), *buffer = g_malloc(READ_SIZE);
  g_auto(CalorFd) fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

  for (int i = 0; i < MAX_READS; i++) {
    gssize size = pread(fd, buffer, READ_SIZE, (off_t)image->report_offset);
    if (size <= 0)
      return FALSE;
    image->report_offset += size;
    if (image->xml)
      calor_helgrind_xml_feed(image->xml, buffer, size);
    else if (image->log)
      calor_sanitizer_log_feed(image->log, buffer, size);
  }
  return TRUE;
}

static void place_frames(const CalorCheckImage *image, const CalorFinding *finding)
{
  for (guint i = 0; i < finding->spots->len; i++) {
    const CalorSpot *spot = finding->spots->pdata[i];
    for (guint j = 0; j < spot->frames->len; j++) {
      CalorUnwoundFrame *frame = calor_spot_frame(spot, j);
      const CalorCodeRange *range =
          frame->module
              ? NULL
              : calor_address_space_find(
                  image->process->space,
                  calor_frame_lookup_address(frame->elf_address, frame->is_return_address));
      if (range)
        *frame = (CalorUnwoundFrame){ range->module, frame->elf_address - range->bias,
                                      frame->is_return_address };
    }
  }
}

void calor_check_image_report(CalorCheckImage *image, CalorFinding *finding)
{
  if (calor_finding_judge(image, finding)) {
    calor_board_infer_held(image, finding);
    calor_finding_store(image, finding);
  }
  calor_finding_free(finding);
}

void calor_check_image_read(CalorCheckImage *image, gboolean is_last)
{
  GPtrArray *findings = image->findings;
  guint64 now_ns = calor_monotonic_ns();
  guint n_known = findings->len;

  while (read_report(image) && is_last)
    continue;
  if (is_last && image->xml)
    calor_helgrind_xml_feed(image->xml, NULL, 0);
  read_maps(image);
  for (guint i = n_known; i < findings->len; i++) {
    ((CalorFinding *)findings->pdata[i])->arrival_ns = now_ns;
    place_frames(image, findings->pdata[i]);
  }
  while (
      findings->len > 0
      && (is_last || ((CalorFinding *)findings->pdata[0])->arrival_ns + FINDING_DELAY_NS < now_ns))
    calor_check_image_report(image, g_ptr_array_steal_index(findings, 0));
}

void calor_check_image_finish(CalorCheckImage *image)
{
  calor_check_image_read(image, TRUE);
  if (image->host != CALOR_CHECK_UNDER_NOTHING)
    calor_board_report_abandoned(image);
  for (guint i = 0; i < calor_check_image_n_slots(image); i++)
    calor_check_image_stream_thread(image,
                                    calor_check_image_thread(image, &image->board->threads[i]));
  calor_recorder_end_process(image->context->recorder, g_steal_pointer(&image->process),
                             calor_monotonic_ns());
}

guint calor_check_image_n_threads(const CalorCheckImage *image)
{
  return calor_excess(image->board->n_threads, image->board->n_inherited);
}

guint calor_check_image_n_slots(const CalorCheckImage *image)
{
  guint32 n_threads = image->board->n_threads;

  return MIN(n_threads, CALOR_CHECK_MAX_THREADS);
}

guint32 calor_check_image_thread(const CalorCheckImage *image, const CalorCheckThread *slot)
{
  return image->xml ? slot->number : slot->tid;
}

const CalorCheckThread *calor_check_image_slot(const CalorCheckImage *image, guint32 thread)
{
  for (guint i = 0; thread != 0 && i < calor_check_image_n_slots(image); i++)
    if (calor_check_image_thread(image, &image->board->threads[i]) == thread)
      return &image->board->threads[i];
  return NULL;
}

guint32 calor_check_image_stream_thread(CalorCheckImage *image, guint32 thread)
{
  CalorThread *known = g_hash_table_lookup(image->threads, GUINT_TO_POINTER(thread));

  if (thread == 0)
    return 0;
  if (!known) {
    const CalorCheckThread *slot = calor_check_image_slot(image, thread);
    known = calor_recorder_add_thread(image->context->recorder, image->process,
                                      slot ? slot->tid : thread, image->name, image->start_ns);
    g_hash_table_insert(image->threads, GUINT_TO_POINTER(thread), known);
  }
  return known->id;
}

/* Valgrind maps its heap as code. */
CalorModule *calor_check_image_find_data(const CalorCheckImage *image, guint64 runtime_address,
                                         guint64 *elf_address)
{
  const CalorCodeRange *range = calor_address_space_below(image->process->space, runtime_address);

  while (range && !((CalorModule *)range->module)->file)
    range = range->runtime_start > 0
                ? calor_address_space_below(image->process->space, range->runtime_start - 1)
                : NULL;
  if (!range)
    return NULL;
  *elf_address = runtime_address - range->bias;
  return range->module;
}
