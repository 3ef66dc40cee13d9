#include "variable-parts.h"

#include "dwarf-entry.h"
#include "dwarf-image.h"
#include "elf-sections.h"

#include <dwarf.h>

enum {
  /* DWARF has no index of variables by address, so all of it is walked. */
  MAX_DWARF_SIZE = 4 << 20,
  USUAL_COMPRESSION_RATIO = 4,
  MAX_NESTING = 32,
};

struct CalorVariableParts {
  CalorDwarfImage *image;
  GHashTable *types; /* a Dwarf_Die, by the variable's address */
};

static gboolean is_small(CalorElfFile *file)
{
  g_autoptr(CalorSections) sections = calor_sections_new(file);
  guint64 size = 0;

  for (gsize i = 0; i < sections->n_items; i++) {
    const CalorSection *section = &sections->items[i];

    if (section->data && strstr(section->name, "debug_"))
      size += section->header.sh_size
              * (calor_section_is_compressed(section) ? USUAL_COMPRESSION_RATIO : 1);
  }
  return size <= MAX_DWARF_SIZE;
}

static gboolean find_type(Dwarf_Die *die, Dwarf_Die *type)
{
  Dwarf_Attribute attribute;

  return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type)
         && dwarf_peel_type(type, type) == 0;
}

static gboolean find_address(Dwarf_Die *variable, Dwarf_Addr *elf_address)
{
  Dwarf_Attribute location, indexed;
  Dwarf_Op *operations = NULL;
  size_t n_operations = 0;

  if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &location), &operations, &n_operations)
          != 0
      || n_operations != 1)
    return FALSE;
  *elf_address = operations->number;
  return operations->atom == DW_OP_addr
         || (operations->atom == DW_OP_addrx
             && dwarf_getlocation_attr(&location, operations, &indexed) == 0
             && dwarf_formaddr(&indexed, elf_address) == 0);
}

static gboolean add_variable(Dwarf_Die *die, gpointer *state, gpointer types)
{
  int tag = dwarf_tag(die);
  Dwarf_Addr elf_address = 0;
  Dwarf_Die type;

  if (tag == DW_TAG_variable && find_address(die, &elf_address) && find_type(die, &type))
    g_hash_table_insert(types, GSIZE_TO_POINTER(elf_address), g_memdup2(&type, sizeof type));
  return tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
}

/* Fortran orders its arrays otherwise, and the insides of Rust's locks look like anybody's. */
static gboolean has_other_rules(Dwarf_Die *unit)
{
  Dwarf_Sword lower_bound = 0;
  int language = dwarf_srclang(unit);

  return language == DW_LANG_Rust
         || (dwarf_default_lower_bound(language, &lower_bound) == 0 && lower_bound != 0);
}

CalorVariableParts *calor_variable_parts_new(CalorElfFile *file)
{
  CalorDwarfImage *image = is_small(file) ? calor_dwarf_image_new(file) : NULL;

  if (!image)
    return NULL;

  CalorVariableParts *parts = g_new0(CalorVariableParts, 1);
  Dwarf_Die root;
  parts->image = image;
  parts->types = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  for (Dwarf_CU *unit = NULL;
       dwarf_get_units(image->dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0;)
    if (root.addr && !has_other_rules(&root))
      calor_die_walk(&root, NULL, add_variable, parts->types);
  return parts;
}

void calor_variable_parts_free(CalorVariableParts *parts)
{
  g_hash_table_unref(parts->types);
  calor_dwarf_image_free(parts->image);
  g_free(parts);
}

/* How far the search has come. */
typedef struct {
  Dwarf_Die type;
  guint64 offset;
  GString *name;
  gboolean has_moved;
} Place;

static guint64 size_of(Dwarf_Die *type)
{
  Dwarf_Word size = 0;

  return dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}

/* Such names belong to the insides of the standard library. */
static gboolean is_reserved(const char *name)
{
  return name[0] == '_' && (name[1] == '_' || g_ascii_isupper(name[1]));
}

static gboolean enter_member(Dwarf_Die *member, gpointer *state, gpointer data)
{
  Place *place = data;
  int tag = dwarf_tag(member);
  Dwarf_Die type;

  if (place->has_moved || (tag != DW_TAG_member && tag != DW_TAG_inheritance)
      || !dwarf_hasattr(member, DW_AT_data_member_location) || !find_type(member, &type))
    return FALSE;

  guint64 start = calor_die_number(member, DW_AT_data_member_location), size = size_of(&type);
  /* An empty base has a size of 1, and shares its place with what follows. */
  if (place->offset - start >= size || size == 1)
    return FALSE;

  const char *name = calor_die_string(member, DW_AT_name);
  /* An opaque type, such as omp_lock_t, is one private member. */
  gboolean is_opaque = name && name[0] == '_' && size == size_of(&place->type);
  if (name && !is_reserved(name) && !is_opaque)
    g_string_append_printf(place->name, ".%s", name);
  *place = (Place){ type, place->offset - start, place->name, TRUE };
  return FALSE;
}

static gboolean add_length(Dwarf_Die *dimension, gpointer *state, gpointer lengths)
{
  guint64 length = dwarf_hasattr(dimension, DW_AT_count)
                       ? calor_die_number(dimension, DW_AT_count)
                       : calor_die_number(dimension, DW_AT_upper_bound) + 1;

  g_array_append_val(lengths, length);
  return FALSE;
}

static void enter_element(Place *place, Dwarf_Die *array)
{
  g_autoptr(GArray) lengths = g_array_new(FALSE, FALSE, sizeof(guint64));
  guint64 stride = size_of(array);

  calor_die_walk(array, NULL, add_length, lengths);
  /* An array of bytes is storage for something else. */
  if (place->offset >= stride || !find_type(array, &place->type) || size_of(&place->type) <= 1)
    return;
  for (guint i = 0; i < lengths->len; i++) {
    stride /= MAX(g_array_index(lengths, guint64, i), 1);
    if (stride == 0)
      return;
    g_string_append_printf(place->name, "[%" G_GUINT64_FORMAT "]", place->offset / stride);
    place->offset %= stride;
  }
  place->has_moved = TRUE;
}

/* It stops at a union, which is what glibc's own objects are. */
guint64 calor_variable_parts_append(const CalorVariableParts *parts, guint64 elf_address,
                                    guint64 offset, GString *name)
{
  const Dwarf_Die *outermost = g_hash_table_lookup(parts->types, GSIZE_TO_POINTER(elf_address));

  if (!outermost)
    return offset;

  Place place = { *outermost, offset, name, TRUE };
  for (int depth = 0; place.has_moved && depth < MAX_NESTING; depth++) {
    Dwarf_Die type = place.type;
    int tag = dwarf_tag(&type);

    place.has_moved = FALSE;
    if (tag == DW_TAG_array_type)
      enter_element(&place, &type);
    else if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type)
      calor_die_walk(&type, NULL, enter_member, &place);
  }
  return place.offset;
}
