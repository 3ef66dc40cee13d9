#include "dwarf-units.h"

#include "range-map.h"

#include <dwarf.h>

typedef struct {
  Dwarf_Die die;
  Dwarf_Die file_owner; /* the unit itself, or its skeleton */
  GPtrArray *scopes;    /* NULL until the tree is walked */
  GArray *functions;    /* a range map of indexes into `scopes` */
  Dwarf_Files *files;
  const char *directory;
  const char **paths; /* by file number; NULL until the file table is read */
  gsize n_files, first_file;
} Unit;

struct CalorDwarfUnits {
  GHashTable *by_handle;
  GStringChunk *paths;
};

static void free_unit(gpointer data)
{
  Unit *unit = data;

  g_clear_pointer(&unit->scopes, g_ptr_array_unref);
  g_clear_pointer(&unit->functions, g_array_unref);
  g_free(unit->paths);
  g_free(unit);
}

CalorDwarfUnits *calor_dwarf_units_new(void)
{
  CalorDwarfUnits *units = g_new0(CalorDwarfUnits, 1);

  units->by_handle = g_hash_table_new_full(NULL, NULL, NULL, free_unit);
  units->paths = g_string_chunk_new(4096);
  return units;
}

void calor_dwarf_units_free(CalorDwarfUnits *units)
{
  g_hash_table_unref(units->by_handle);
  g_string_chunk_free(units->paths);
  g_free(units);
}

static Unit *get_unit(CalorDwarfUnits *units, Dwarf_CU *handle)
{
  Unit *unit = g_hash_table_lookup(units->by_handle, handle);

  if (!unit) {
    unit = g_new0(Unit, 1);
    dwarf_cu_die(handle, &unit->die, NULL, NULL, NULL, NULL, NULL, NULL);
    unit->file_owner = unit->die;
    g_hash_table_insert(units->by_handle, handle, unit);
  }
  return unit;
}

void calor_dwarf_units_set_skeleton(CalorDwarfUnits *units, Dwarf_CU *split, Dwarf_Die *skeleton)
{
  get_unit(units, split)->file_owner = *skeleton;
}

static CalorScope *add_scope(Unit *unit, Dwarf_Die *die, CalorScope *parent)
{
  CalorScope *scope = g_new(CalorScope, 1);

  *scope = (CalorScope){ .die = *die, .tag = dwarf_tag(die), .parent = parent };
  if (parent) {
    scope->next_sibling = parent->first_child;
    parent->first_child = scope;
  }
  if (scope->tag == DW_TAG_subprogram)
    calor_die_add_ranges(die, unit->functions, unit->scopes->len);
  g_ptr_array_add(unit->scopes, scope);
  return scope;
}

static gboolean visit_scope(Dwarf_Die *die, gpointer *parent, gpointer unit)
{
  switch (dwarf_tag(die)) {
  case DW_TAG_class_type:
  case DW_TAG_enumeration_type:
  case DW_TAG_module:
  case DW_TAG_namespace:
  case DW_TAG_structure_type:
  case DW_TAG_subprogram:
  case DW_TAG_union_type:
    *parent = add_scope(unit, die, *parent);
    return TRUE;
  case DW_TAG_lexical_block:
    return TRUE;
  default:
    return FALSE;
  }
}

static Unit *get_walked_unit(CalorDwarfUnits *units, Dwarf_CU *handle)
{
  Unit *unit = get_unit(units, handle);

  if (!unit->scopes) {
    unit->scopes = g_ptr_array_new_with_free_func(g_free);
    unit->functions = calor_range_map_new();
    calor_die_walk(&unit->die, add_scope(unit, &unit->die, NULL), visit_scope, unit);
    calor_range_map_flatten(unit->functions);
  }
  return unit;
}

static int compare_with_scope(const void *position, const void *element)
{
  const CalorScope *scope = *(CalorScope *const *)element;

  return (position > scope->die.addr) - (position < scope->die.addr);
}

CalorScope *calor_dwarf_units_find_scope(CalorDwarfUnits *units, Dwarf_Die *die)
{
  const GPtrArray *scopes = get_walked_unit(units, die->cu)->scopes;
  CalorScope **found =
      bsearch(die->addr, scopes->pdata, scopes->len, sizeof(gpointer), compare_with_scope);

  return found ? *found : NULL;
}

CalorScope *calor_dwarf_units_find_function(CalorDwarfUnits *units, Dwarf_CU *unit,
                                            guint64 elf_address)
{
  const Unit *walked = get_walked_unit(units, unit);
  const CalorRange *range = calor_range_map_find(walked->functions, elf_address);

  return range ? walked->scopes->pdata[range->value] : NULL;
}

static void read_file_table(Unit *unit)
{
  Dwarf_Half version = 0;

  dwarf_cu_info(unit->die.cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
  if (dwarf_getsrcfiles(&unit->file_owner, &unit->files, &unit->n_files) != 0)
    unit->n_files = 0;
  unit->directory = calor_die_string(&unit->file_owner, DW_AT_comp_dir);
  unit->first_file = version >= 5 ? 0 : 1;
  unit->paths = g_new0(const char *, unit->n_files + 1);
}

/* One file must get one path, however each unit spells it. */
static char *normalize_path(const char *path)
{
  if (g_path_is_absolute(path)) {
    /* Only the file system knows where ".." leads from a symbolic link. */
    char *real_path = strstr(path, "/../") ? realpath(path, NULL) : NULL;
    return real_path ? real_path : g_canonicalize_filename(path, NULL);
  }

  g_auto(GStrv) parts = g_strsplit(path, "/", -1);
  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  for (char **part = parts; *part; part++) {
    if (g_str_equal(*part, "..") && kept->len > 0 && !g_str_equal(kept->pdata[kept->len - 1], ".."))
      g_ptr_array_set_size(kept, (int)kept->len - 1);
    else if (**part && !g_str_equal(*part, "."))
      g_ptr_array_add(kept, *part);
  }
  g_ptr_array_add(kept, NULL);
  return g_strjoinv("/", (char **)kept->pdata);
}

/* libdw has put the file's own folder first, which may or may not be the unit's. */
static char *complete_path(const char *path, const char *directory)
{
  if (!directory || g_path_is_absolute(path)
      || (g_str_has_prefix(path, directory) && path[strlen(directory)] == '/'))
    return normalize_path(path);

  g_autofree char *joined = g_build_filename(directory, path, NULL);
  return normalize_path(joined);
}

const char *calor_dwarf_units_file(CalorDwarfUnits *units, Dwarf_CU *unit, guint64 number)
{
  Unit *owner = get_unit(units, unit);

  if (!owner->paths)
    read_file_table(owner);
  if (number < owner->first_file || number >= owner->n_files)
    return NULL;

  const char *recorded = dwarf_filesrc(owner->files, number, NULL, NULL);
  if (!owner->paths[number] && recorded) {
    g_autofree char *path = complete_path(recorded, owner->directory);
    owner->paths[number] = g_string_chunk_insert_const(units->paths, path);
  }
  return owner->paths[number];
}

/* The number belongs to the unit that holds the attribute, which after link-time optimization or
 * dwz is not the entry's. */
const char *calor_dwarf_units_file_of(CalorDwarfUnits *units, Dwarf_Die *die, guint attribute)
{
  Dwarf_Attribute found;
  Dwarf_Word number = 0;

  if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) != 0)
    return NULL;
  return calor_dwarf_units_file(units, found.cu, number);
}
