#include "code-map.h"

#include "compare/line-map.h"
#include "loop-place.h"
#include "sorted-times.h"

/* Where an address lies. */
typedef struct {
  guint32 id;
  CalorKey origin;
  guint64 instruction_address, block_address;
} Spot;

struct CalorCodeMap {
  GArray *spots; /* routine by routine */
  /* Most queries need neither, so they are made from the spots when they are first asked for. */
  CalorCodeGroups *instructions, *blocks;
  CalorCodeGroups *loops;
  GArray *loop_details;            /* CalorLoop, by group */
  CalorArithmeticMix *arithmetics; /* by address */
};

/* The code of one routine, while its addresses are mapped. */
typedef struct {
  GArray *decoded;
  guint32 *blocks;
  struct Block {
    guint32 first; /* instruction */
    guint32 counts[CALOR_N_ARITHMETICS];
  } * by_block;
  CalorKey origin;
  CalorLoopNest nest;
  CalorLoopPlace *places;
} Code;

GArray *calor_routine_decode(const CalorImage *image, const CalorRoutine *routine,
                             gboolean with_text, guint32 **blocks)
{
  const guint8 *code = calor_symbol_table_code(image->symbols, routine);
  if (code == NULL || routine->size == 0)
    return NULL;
  GArray *decoded = calor_disassemble(image->info.architecture, code, routine->size,
                                      routine->elf_address, with_text);
  if (decoded != NULL)
    *blocks = calor_blocks_find(decoded);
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

/* Returns where to put the group's label, or NULL when it has one. The last result names it. */
static char **join_group(CalorCodeGroups *groups, const CalorProfile *profile, guint32 id,
                         CalorKey key)
{
  const CalorImage *image = calor_address(profile, id)->image;
  guint32 group = groups->of_address[id] = calor_intern(&groups->keys, key.first, key.second);
  g_ptr_array_set_size(groups->labels, (int)groups->keys.n_keys + 1);
  char **label = (char **)&groups->labels->pdata[group];
  if (image != NULL && profile->n_results > 1 && image->result + 1 == profile->n_results)
    g_clear_pointer(label, g_free);
  return *label == NULL ? label : NULL;
}

static void assign(CalorCodeGroups *groups, const CalorProfile *profile, guint32 id,
                   CalorKey origin, guint64 elf_address)
{
  const CalorAddress *address = calor_address(profile, id);
  guint32 function = calor_site(profile, address->first_site)->function;
  char **label =
      join_group(groups, profile, id,
                 address->image != NULL ? (CalorKey){ origin.first, elf_address - origin.second }
                                        : (CalorKey){ 0, function });
  if (label != NULL)
    *label = address->image != NULL ? g_strdup_printf("0x%lx", elf_address)
                                    : g_strdup(calor_profile_function(profile, function)->name);
}

static char **join_loop(CalorCodeMap *map, const CalorProfile *profile, guint32 id, CalorKey key,
                        CalorLoop loop)
{
  char **label = join_group(map->loops, profile, id, key);
  if (map->loops->of_address[id] == map->loop_details->len)
    g_array_append_val(map->loop_details, loop);
  return label;
}

/* The keys of loops with a line, and of what is no loop, start with 0, which no origin does. */
static void assign_no_loop(CalorCodeMap *map, const CalorProfile *profile, guint32 id,
                           gboolean has_code)
{
  const CalorAddress *address = calor_address(profile, id);
  guint32 function = calor_site(profile, address->first_site + address->n_sites - 1)->function;
  CalorKey key = { 0, calor_pack_ids(function, has_code ? 0 : G_MAXUINT32) };
  char **label = join_loop(map, profile, id, key, (CalorLoop){ function });
  if (label == NULL)
    return;
  const char *name = calor_profile_function(profile, function)->name;
  *label = has_code ? g_strdup_printf("[Outside any loop in %s]", name) : g_strdup(name);
}

static void assign_loop(CalorCodeMap *map, CalorProfile *profile, guint32 id, const Code *code,
                        guint32 machine_loop)
{
  const CalorImage *image = calor_address(profile, id)->image;
  CalorLoopPlace place = code->places[machine_loop];
  guint32 header = g_array_index(code->nest.loops, CalorMachineLoop, machine_loop).header;
  guint64 elf_address = g_array_index(code->decoded, CalorInstruction, header).elf_address;
  CalorLoop loop = {
    image->functions[place.function],
    calor_line_intern_late(profile, image->result, image->files[place.file], place.line),
    TRUE,
  };
  CalorKey key = loop.line != 0
                     ? (CalorKey){ 0, calor_pack_ids(loop.function, loop.line) }
                     : (CalorKey){ code->origin.first, elf_address - code->origin.second };
  char **label = join_loop(map, profile, id, key, loop);
  const char *name = calor_profile_function(profile, loop.function)->name;
  if (label != NULL)
    *label = loop.line != 0 ? g_strdup_printf("[Loop at line %u in %s]",
                                              calor_line_latest_number(profile, loop.line), name)
                            : g_strdup_printf("[Loop at 0x%lx in %s]", elf_address, name);
}

static CalorArithmeticMix mix_of(const struct Block *block)
{
  CalorArithmeticMix mix = { 0 };
  guint32 total = 0;
  for (guint kind = CALOR_ARITHMETIC_SCALAR; kind < CALOR_N_ARITHMETICS; kind++)
    total += block->counts[kind];
  for (guint kind = CALOR_ARITHMETIC_SCALAR; total > 0 && kind < CALOR_N_ARITHMETICS; kind++)
    mix.shares[kind] = (float)block->counts[kind] / (float)total;
  mix.shares[CALOR_ARITHMETIC_NONE] = total == 0 ? 1 : 0;
  return mix;
}

static void map_address(CalorCodeMap *map, CalorProfile *profile, guint32 id, const Code *code)
{
  const CalorAddress *address = calor_address(profile, id);
  const CalorInstruction *instructions = (const CalorInstruction *)code->decoded->data;
  guint at = calor_instruction_at(
      code->decoded, calor_frame_lookup_address(address->elf_address, address->is_return_address));
  const struct Block *block = &code->by_block[code->blocks[at]];
  Spot spot = { id, code->origin, instructions[at].elf_address,
                instructions[block->first].elf_address };
  g_array_append_val(map->spots, spot);
  map->arithmetics[id] = mix_of(block);
  /* The slow instruction may be the last of the block before. */
  if (at > 0 && instructions[at - 1].arithmetic != CALOR_ARITHMETIC_NONE
      && map->arithmetics[id].shares[CALOR_ARITHMETIC_NONE] > 0)
    map->arithmetics[id] = mix_of(&code->by_block[code->blocks[at - 1]]);
  map->arithmetics[id].follows_access =
      at > 0 && instructions[at - 1].uses_memory && instructions[at - 1].flow == CALOR_FLOW_NEXT;
  if (code->nest.of_instruction[at] != 0)
    assign_loop(map, profile, id, code, code->nest.of_instruction[at]);
  else
    assign_no_loop(map, profile, id, TRUE);
}

static void map_address_without_code(CalorCodeMap *map, const CalorProfile *profile, guint32 id)
{
  const CalorAddress *address = calor_address(profile, id);
  CalorKey origin = { 0 };
  if (address->image != NULL)
    origin = calor_code_origin(profile, address->image, address->routine, NULL);
  Spot spot = { id, origin, address->elf_address, address->elf_address };
  g_array_append_val(map->spots, spot);
  assign_no_loop(map, profile, id, FALSE);
  /* The kernel keeps out of the floating-point registers. */
  if (address->image != NULL && address->image->info.kind == CALOR_MODULE_KERNEL)
    map->arithmetics[id].shares[CALOR_ARITHMETIC_NONE] = 1;
}

static struct Block *describe_blocks(GArray *decoded, const guint32 *blocks)
{
  struct Block *by_block = g_new0(struct Block, blocks[decoded->len - 1] + 1);
  for (guint i = decoded->len; i-- > 0;) {
    by_block[blocks[i]].first = i;
    by_block[blocks[i]].counts[g_array_index(decoded, CalorInstruction, i).arithmetic]++;
  }
  return by_block;
}

typedef struct {
  guint64 routine; /* as a number, to sort by */
  guint32 id;
} Member;

/* The members are addresses in one routine, or in none. */
static void map_routine(CalorCodeMap *map, CalorProfile *profile, const Member *members,
                        guint n_members, CalorBlockCache *source_loops)
{
  const CalorAddress *first = calor_address(profile, members[0].id);
  g_autofree guint32 *blocks = NULL;
  g_autoptr(GArray) decoded =
      first->routine ? calor_routine_decode(first->image, first->routine, FALSE, &blocks) : NULL;
  if (decoded == NULL) {
    for (guint i = 0; i < n_members; i++)
      map_address_without_code(map, profile, members[i].id);
    return;
  }
  CalorKey origin = calor_code_origin(profile, first->image, first->routine, decoded);
  g_autofree struct Block *by_block = describe_blocks(decoded, blocks);
  g_auto(CalorLoopNest) nest = calor_routine_loops(first->image, decoded);
  g_autofree CalorLoopPlace *places =
      calor_loop_places(first->image, first->routine, decoded, &nest, source_loops);
  for (guint i = 0; i < n_members; i++)
    map_address(map, profile, members[i].id,
                &(Code){ decoded, blocks, by_block, origin, nest, places });
}

static CalorCodeGroups *code_groups_new(guint n_addresses)
{
  CalorCodeGroups *groups = g_new0(CalorCodeGroups, 1);
  groups->of_address = g_new0(guint32, n_addresses);
  groups->labels = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(groups->labels, NULL);
  return groups;
}

static CalorCodeMap *code_map_new(CalorProfile *profile)
{
  guint n_addresses = profile->addresses->len;
  CalorCodeMap *map = g_new0(CalorCodeMap, 1);
  map->spots = g_array_sized_new(FALSE, FALSE, sizeof(Spot), n_addresses);
  map->loops = code_groups_new(n_addresses);
  map->loop_details = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(CalorLoop)), 1);
  map->arithmetics = g_new0(CalorArithmeticMix, n_addresses);
  g_autoptr(CalorBlockCache) source_loops = calor_block_cache_new(profile, CALOR_BLOCK_LOOP);
  g_autoptr(GArray) order = g_array_sized_new(FALSE, FALSE, sizeof(Member), n_addresses);
  for (guint32 id = 1; id < n_addresses; id++)
    g_array_append_vals(order, (&(Member){ (guintptr)calor_address(profile, id)->routine, id }), 1);
  calor_sort_by_time(order);
  const Member *members = (const Member *)order->data;
  for (guint begin = 0, end = 0; begin < order->len; begin = end) {
    while (end < order->len && members[end].routine == members[begin].routine)
      end++;
    map_routine(map, profile, members + begin, end - begin, source_loops);
  }
  return map;
}

static CalorCodeMap *get_code_map(const CalorProfile *profile)
{
  CalorProfile *owner = (CalorProfile *)profile;
  if (g_once_init_enter(&owner->code_map))
    g_once_init_leave(&owner->code_map, code_map_new(owner));
  return owner->code_map;
}

static CalorCodeGroups *group_spots(const CalorProfile *profile, const GArray *spots,
                                    gboolean by_block)
{
  CalorCodeGroups *groups = code_groups_new(profile->addresses->len);
  for (guint i = 0; i < spots->len; i++) {
    const Spot *spot = &g_array_index(spots, Spot, i);
    assign(groups, profile, spot->id, spot->origin,
           by_block ? spot->block_address : spot->instruction_address);
  }
  return groups;
}

const CalorCodeGroups *calor_code_groups(const CalorProfile *profile, CalorGrouping grouping)
{
  CalorCodeMap *map = get_code_map(profile);
  if (grouping == CALOR_BY_LOOP)
    return map->loops;
  gboolean by_block = grouping == CALOR_BY_BASIC_BLOCK;
  CalorCodeGroups **groups = by_block ? &map->blocks : &map->instructions;
  if (g_once_init_enter(groups))
    g_once_init_leave(groups, group_spots(profile, map->spots, by_block));
  return *groups;
}

const CalorLoop *calor_loop(const CalorProfile *profile, guint32 group)
{
  return &g_array_index(get_code_map(profile)->loop_details, CalorLoop, group);
}

const CalorArithmeticMix *calor_address_arithmetics(const CalorProfile *profile)
{
  return get_code_map(profile)->arithmetics;
}

static void code_groups_free(CalorCodeGroups *groups)
{
  calor_intern_table_clear(&groups->keys);
  g_free(groups->of_address);
  g_ptr_array_unref(groups->labels);
  g_free(groups);
}

void calor_code_map_free(CalorCodeMap *map)
{
  g_clear_pointer(&map->instructions, code_groups_free);
  g_clear_pointer(&map->blocks, code_groups_free);
  code_groups_free(map->loops);
  g_array_unref(map->spots);
  g_array_unref(map->loop_details);
  g_free(map->arithmetics);
  g_free(map);
}
