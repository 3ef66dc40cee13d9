#include "check-image.h"
#include "fd.h"
#include "recorder/recorder-private.h"

#include <fcntl.h>

enum {
  STACK_COPY_SIZE = 256 << 10
};

static const CalorCodeRange *find_code(guint64 runtime_address, gpointer user_data)
{
  const CalorCheckImage *image = user_data;
  CalorCodeRange *range = calor_address_space_find(image->process->space, runtime_address);

  if (range && !range->table)
    range->table =
        calor_module_cache_table(image->context->recorder->options.modules, range->module);
  return range;
}

static gsize read_stack(guint32 pid, guint64 address, guint8 *bytes)
{
  g_autofree char *path = g_strdup_printf("/proc/%u/mem", pid);
  g_auto(CalorFd) fd = open(path, O_RDONLY | O_CLOEXEC);
  gssize size = pread(fd, bytes, STACK_COPY_SIZE, (off_t)address);

  return MAX(size, 0);
}

/* The unwinder reads a link only where the code does keep a frame pointer, so a false one is never
 * followed. */
void calor_board_unwind(CalorCheckImage *image, const CalorCheckSite *site, gboolean is_waiting,
                        CalorSpot *spot)
{
  const CalorCheckSite own = *site;
  CalorRegisters registers = { .values = { [CALOR_REGISTER_IP] = own.ip - 1,
                                           [CALOR_REGISTER_SP] = own.sp,
                                           [CALOR_REGISTER_FP] = own.fp } };
  g_autofree guint8 *stack = is_waiting ? g_malloc(STACK_COPY_SIZE) : NULL;
  CalorStackCopy copies[CALOR_CHECK_MAX_LINKS];
  guint n_copies = 0;

  for (; !is_waiting && n_copies < MIN(own.n_links, CALOR_CHECK_MAX_LINKS); n_copies++)
    copies[n_copies] = (CalorStackCopy){ n_copies > 0 ? own.links[n_copies - 1].fp : own.fp,
                                         (const guint8 *)&own.links[n_copies], sizeof *own.links };
  if (is_waiting && own.fp != CALOR_CHECK_NO_FRAME)
    copies[n_copies++] = (CalorStackCopy){ own.sp, stack, read_stack(image->pid, own.sp, stack) };

  spot->is_cut = calor_unwind(&registers, copies, n_copies, find_code, image, spot->frames)
                 != CALOR_STACK_WHOLE;
  calor_spot_frame(spot, 0)->elf_address++;
  calor_spot_frame(spot, 0)->is_return_address = TRUE;
}

static guint count_held(const CalorCheckThread *slot)
{
  guint32 n_held = slot->n_held;

  return MIN(n_held, CALOR_CHECK_MAX_HELD);
}

static CalorSpot *new_held(CalorCheckImage *image, const CalorCheckThread *slot, guint64 lock,
                           const CalorCheckSite *site)
{
  CalorSpot *spot = calor_spot_new(CALOR_ROLE_LOCK_HELD, calor_check_image_thread(image, slot));

  spot->lock = lock;
  calor_board_unwind(image, site, FALSE, spot);
  return spot;
}

void calor_board_add_held(CalorCheckImage *image, const CalorCheckThread *slot,
                          CalorFinding *finding)
{
  for (guint i = 0; i < count_held(slot); i++)
    if (slot->held[i].lock)
      g_ptr_array_add(finding->spots,
                      new_held(image, slot, slot->held[i].lock, &slot->held[i].site));
}

void calor_board_report_abandoned(CalorCheckImage *image)
{
  for (guint i = 0; i < calor_check_image_n_slots(image); i++) {
    const CalorCheckThread *slot = &image->board->threads[i];
    for (guint j = 0; !slot->is_live && j < count_held(slot); j++) {
      if (!slot->held[j].lock)
        continue;

      CalorFinding *finding =
          calor_finding_new(CALOR_PROBLEM_MISUSE, "A thread ends while it holds a lock");
      CalorSpot *spot = new_held(image, slot, slot->held[j].lock, &slot->held[j].site);
      spot->role = CALOR_ROLE_LOCK_TAKEN;
      finding->address = spot->lock;
      g_ptr_array_add(finding->spots, spot);
      calor_check_image_report(image, finding);
    }
  }
}

static const CalorUnwoundFrame *find_beside(CalorCheckCode *code, const CalorSpot *spot,
                                            const CalorUnwoundFrame *frame)
{
  for (guint i = 0; i < spot->frames->len; i++)
    if (calor_check_code_share_function(code, calor_spot_frame(spot, i), frame))
      return calor_spot_frame(spot, i);
  return NULL;
}

/* Whether some function of the spot's is between its two calls. With no release in that function,
 * the lock may have been held to its end. */
static gboolean lies_between(CalorCheckCode *code, const CalorSpot *spot, const CalorSpot *taken,
                             const CalorSpot *released, gboolean may_last)
{
  for (guint i = 0; i < spot->frames->len; i++) {
    const CalorUnwoundFrame *frame = calor_spot_frame(spot, i);
    const CalorUnwoundFrame *from = find_beside(code, taken, frame);
    const CalorUnwoundFrame *to = from ? find_beside(code, released, frame) : NULL;
    guint64 address = frame->elf_address - frame->is_return_address;
    if (from && from->elf_address <= address
        && calor_check_code_owner(code, frame) == CALOR_CODE_PROGRAM)
      return to ? address < to->elf_address : may_last;
  }
  return FALSE;
}

/* Whether a lock that was taken there has ever been released, so that a section stands for it. */
static gboolean was_released(const CalorCheckThread *slot, const CalorCheckHold *hold)
{
  for (guint i = 0; i < CALOR_CHECK_MAX_SECTIONS; i++)
    if (slot->sections[i].key && slot->sections[i].taken.ip == hold->site.ip)
      return TRUE;
  return FALSE;
}

/* A CalorSpot for each lock around a spot. */
static GPtrArray *find_around(CalorCheckImage *image, const CalorCheckThread *slot,
                              const CalorSpot *spot)
{
  GPtrArray *found = g_ptr_array_new_with_free_func((GDestroyNotify)calor_spot_free);

  for (guint i = 0; i < CALOR_CHECK_MAX_SECTIONS + count_held(slot); i++) {
    gboolean is_over = i < CALOR_CHECK_MAX_SECTIONS;
    const CalorCheckSection *section = is_over ? &slot->sections[i] : NULL;
    const CalorCheckHold *hold = is_over ? NULL : &slot->held[i - CALOR_CHECK_MAX_SECTIONS];
    if (is_over && section->key == 0)
      continue;

    g_autoptr(CalorSpot) released = calor_spot_new(CALOR_ROLE_CALL, 0);
    g_autoptr(CalorSpot) taken = is_over ? new_held(image, slot, section->lock, &section->taken)
                                         : new_held(image, slot, hold->lock, &hold->site);
    if (is_over)
      calor_board_unwind(image, &section->released, FALSE, released);
    taken->is_one_of_several = is_over && section->has_other_locks;
    if (lies_between(image->context->code, spot, taken, released,
                     is_over ? section->released.sp > section->taken.sp
                             : !was_released(slot, hold)))
      g_ptr_array_add(found, g_steal_pointer(&taken));
  }
  return found;
}

static gboolean has_same_lock(gconstpointer one, gconstpointer other)
{
  return ((const CalorSpot *)one)->lock == ((const CalorSpot *)other)->lock;
}

void calor_board_infer_held(CalorCheckImage *image, CalorFinding *finding)
{
  GPtrArray *spots = finding->spots;

  for (guint i = 0; i < spots->len; i++) {
    CalorSpot *spot = spots->pdata[i];
    const CalorCheckThread *slot = calor_check_image_slot(image, spot->thread);
    if (!slot || !calor_location_role_is_part(spot->role))
      continue;

    g_autoptr(GPtrArray) around = find_around(image, slot, spot);
    for (guint j = i + 1, k = 0; j < spots->len; j++) {
      CalorSpot *held = spots->pdata[j];
      if (held->role != CALOR_ROLE_LOCK_HELD)
        break;
      if (held->frames->len == 0
          && g_ptr_array_find_with_equal_func(around, held, has_same_lock, &k)) {
        const GArray *frames = ((CalorSpot *)around->pdata[k])->frames;
        g_array_append_vals(held->frames, frames->data, frames->len);
        held->is_cut = TRUE;
      }
    }
    if (spot->locks_knowledge != CALOR_LOCKS_UNKNOWN || finding->type != CALOR_PROBLEM_RACE)
      continue;
    spot->locks_knowledge =
        slot->has_locked || slot->n_held > 0 ? CALOR_LOCKS_INFERRED : CALOR_LOCKS_EXACT;
    for (guint k = around->len, first = 0; k-- > 0;) {
      g_ptr_array_find_with_equal_func(around, around->pdata[k], has_same_lock, &first);
      if (first == k)
        g_ptr_array_insert(spots, (int)i + 1, g_ptr_array_steal_index(around, k));
    }
  }
}
