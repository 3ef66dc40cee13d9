#include "code-map.h"

guint calor_instruction_at(GArray *instructions, guint64 elf_address)
{
  guint low = 0;
  for (guint high = instructions->len; high - low > 1;) {
    guint middle = low + (high - low) / 2;
    if (g_array_index(instructions, CalorInstruction, middle).elf_address > elf_address)
      high = middle;
    else
      low = middle;
  }
  return low;
}

GArray *calor_routine_decode(const CalorImage *image, const CalorRoutine *routine,
                             gboolean with_text, guint32 **blocks)
{
  const guint8 *code = calor_symbol_table_code(image->symbols, routine);
  if (code == NULL || routine->size == 0)
    return NULL;
  GArray *decoded = calor_disassemble(image->info.architecture, code, routine->size,
                                      routine->elf_address, with_text);
  if (decoded == NULL)
    return NULL;
  guint32 *starts = g_new0(guint32, decoded->len + 1);
  starts[0] = 1;
  for (guint i = 0; i < decoded->len; i++) {
    const CalorInstruction *instruction = &g_array_index(decoded, CalorInstruction, i);
    if (instruction->flow == CALOR_FLOW_NEXT || instruction->flow == CALOR_FLOW_CALL)
      continue;
    starts[i + 1] = 1;
    if (instruction->target_address - routine->elf_address < routine->size)
      starts[calor_instruction_at(decoded, instruction->target_address)] = 1;
  }
  for (guint i = 1; i < decoded->len; i++)
    starts[i] += starts[i - 1];
  *blocks = starts;
  return decoded;
}

guint64 calor_code_shape(GArray *instructions)
{
  guint64 hash = instructions->len;
  for (guint i = 0; i < instructions->len; i++) {
    const CalorInstruction *instruction = &g_array_index(instructions, CalorInstruction, i);
    hash = (hash ^ (instruction->size + 16 * instruction->flow)) * 0x100000001b3U;
  }
  return hash;
}

CalorKey calor_code_origin(const CalorProfile *profile, const CalorImage *image,
                           const CalorRoutine *routine, GArray *decoded)
{
  if (profile->n_results == 1 || decoded == NULL)
    return (CalorKey){ image->build, 0 };
  guint32 function = image->functions[routine->function];
  return (CalorKey){ calor_pack_ids(function, calor_code_shape(decoded)), routine->elf_address };
}

static void assign(CalorCodeGroups *groups, const CalorProfile *profile, guint32 id,
                   CalorKey origin, guint64 elf_address)
{
  const CalorAddress *address = calor_address(profile, id);
  const CalorImage *image = address->image;
  guint32 function = calor_site(profile, address->first_site)->function;
  guint32 group = image != NULL
                      ? calor_intern(&groups->keys, origin.first, elf_address - origin.second)
                      : calor_intern(&groups->keys, 0, function);
  groups->of_address[id] = group;
  g_ptr_array_set_size(groups->labels, (int)groups->keys.n_keys + 1);
  char **label = (char **)&groups->labels->pdata[group];
  if (*label == NULL || (image != NULL && image->result + 1 == profile->n_results)) {
    g_free(*label);
    *label = image != NULL ? g_strdup_printf("0x%lx", elf_address)
                           : g_strdup(calor_profile_function(profile, function)->name);
  }
}

static int compare_routines(gconstpointer a, gconstpointer b, gpointer profile)
{
  guintptr first = (guintptr)calor_address(profile, *(const guint32 *)a)->routine;
  guintptr second = (guintptr)calor_address(profile, *(const guint32 *)b)->routine;
  return (first > second) - (first < second);
}

/* `ids` are addresses in one routine, or in none. */
static void map_routine(CalorCodeMap *map, const CalorProfile *profile, const guint32 *ids,
                        guint n_ids)
{
  const CalorAddress *first = calor_address(profile, ids[0]);
  g_autofree guint32 *blocks = NULL;
  g_autoptr(GArray) decoded =
      first->routine ? calor_routine_decode(first->image, first->routine, FALSE, &blocks) : NULL;
  CalorKey origin = { 0 };
  for (guint i = 0; i < n_ids; i++) {
    const CalorAddress *address = calor_address(profile, ids[i]);
    if (address->image != NULL && (i == 0 || decoded == NULL))
      origin = calor_code_origin(profile, address->image, address->routine, decoded);
    guint64 instruction_address = address->elf_address;
    guint64 block_address = address->elf_address;
    if (decoded != NULL) {
      guint at = calor_instruction_at(
          decoded, calor_frame_lookup_address(address->elf_address, address->is_return_address));
      instruction_address = g_array_index(decoded, CalorInstruction, at).elf_address;
      while (at > 0 && blocks[at - 1] == blocks[at])
        at--;
      block_address = g_array_index(decoded, CalorInstruction, at).elf_address;
    }
    assign(&map->instructions, profile, ids[i], origin, instruction_address);
    assign(&map->blocks, profile, ids[i], origin, block_address);
  }
}

static void code_groups_init(CalorCodeGroups *groups, guint n_addresses)
{
  groups->of_address = g_new0(guint32, n_addresses);
  groups->labels = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(groups->labels, NULL);
}

static CalorCodeMap *code_map_new(const CalorProfile *profile)
{
  guint n_addresses = profile->addresses->len;
  CalorCodeMap *map = g_new0(CalorCodeMap, 1);
  code_groups_init(&map->instructions, n_addresses);
  code_groups_init(&map->blocks, n_addresses);
  g_autofree guint32 *order = g_new(guint32, n_addresses);
  for (guint32 id = 0; id < n_addresses; id++)
    order[id] = id;
  g_qsort_with_data(order + 1, (int)n_addresses - 1, sizeof *order, compare_routines,
                    (gpointer)profile);
  for (guint begin = 1, end = 1; begin < n_addresses; begin = end) {
    while (end < n_addresses
           && compare_routines(&order[begin], &order[end], (gpointer)profile) == 0)
      end++;
    map_routine(map, profile, order + begin, end - begin);
  }
  return map;
}

const CalorCodeGroups *calor_code_groups(const CalorProfile *profile, CalorGrouping grouping)
{
  CalorCodeMap **map = &((CalorProfile *)profile)->code_map;
  if (g_once_init_enter(map))
    g_once_init_leave(map, code_map_new(profile));
  return grouping == CALOR_BY_ADDRESS ? &(*map)->instructions : &(*map)->blocks;
}

static void code_groups_clear(CalorCodeGroups *groups)
{
  calor_intern_table_clear(&groups->keys);
  g_free(groups->of_address);
  g_ptr_array_unref(groups->labels);
}

void calor_code_map_free(CalorCodeMap *map)
{
  code_groups_clear(&map->instructions);
  code_groups_clear(&map->blocks);
  g_free(map);
}
