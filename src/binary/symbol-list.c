#include "symbol-list.h"

#include "symbol-name.h"

enum {
  /* kallsyms has no sizes, and a wide gap follows the last function of each kernel module. */
  MAX_KERNEL_FUNCTION_SIZE = 64 << 10,
  FIRST_LTO_SCOPE = 1 << 30,
};

struct CalorSymbolList {
  GPtrArray *texts; /* the GBytes that names point into */
  GArray *symbols;
  GArray *sized, *unsized; /* range maps of indexes into `symbols` */
  GHashTable *public_aliases;
  /* Chains of symbols whose stripped names hash alike, as indexes plus 1; made on first need. */
  guint32 *chain_starts, *chain_links;
  guint n_scans; /* for namesakes, before that */
  guint32 n_scopes;
  gboolean is_fortran;
};

CalorSymbolList *calor_symbol_list_new(void)
{
  CalorSymbolList *list = g_new0(CalorSymbolList, 1);

  list->texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  list->symbols = g_array_new(FALSE, FALSE, sizeof(CalorSymbol));
  list->sized = calor_range_map_new();
  list->unsized = calor_range_map_new();
  list->public_aliases = g_hash_table_new(g_str_hash, g_str_equal);
  return list;
}

void calor_symbol_list_free(CalorSymbolList *list)
{
  g_free(list->chain_starts);
  g_free(list->chain_links);
  g_hash_table_unref(list->public_aliases);
  g_array_unref(list->unsized);
  g_array_unref(list->sized);
  g_array_unref(list->symbols);
  g_ptr_array_unref(list->texts);
  g_free(list);
}

static gboolean shows_fortran(const GElf_Sym *entry, const char *name)
{
  static const char *const extensions[] = { ".f",   ".F",   ".f90", ".F90", ".f95",
                                            ".f03", ".f08", ".for", NULL };

  if (GELF_ST_TYPE(entry->st_info) == STT_FILE)
    return strchr(name, '.') && g_strv_contains(extensions, strrchr(name, '.'));
  return entry->st_shndx == SHN_UNDEF && g_str_has_prefix(name, "_gfortran_");
}

static gboolean names_code(const CalorSections *sections, const GElf_Sym *entry, const char *name)
{
  int type = GELF_ST_TYPE(entry->st_info);

  if (!*name || entry->st_shndx == SHN_UNDEF)
    return FALSE;
  if (type == STT_FUNC || type == STT_GNU_IFUNC)
    return TRUE;
  /* Assembly often gives no type. Its local labels and annobin's marks have dots. */
  return type == STT_NOTYPE && !strchr(name, '.') && entry->st_shndx < sections->n_items
         && calor_section_is_code(&sections->items[entry->st_shndx]);
}

/* Link-time optimization loses the source files, and numbers the clashing names instead. */
static guint32 find_scope(const GElf_Sym *entry, const char *name, guint32 file_scope)
{
  gboolean is_local = GELF_ST_BIND(entry->st_info) == STB_LOCAL;
  const char *mark = is_local ? strstr(name, ".lto_priv.") : NULL;

  if (mark)
    return FIRST_LTO_SCOPE + (guint32)g_ascii_strtoull(mark + strlen(".lto_priv."), NULL, 10);
  return is_local ? file_scope : 0;
}

static void add_table(CalorSymbolList *list, const CalorSections *sections,
                      const CalorSection *table)
{
  CalorSymbolWalk walk = calor_symbol_walk_start(sections, table);
  guint32 file_scope = 0;

  while (calor_symbol_walk_next(&walk)) {
    const GElf_Sym entry = walk.entry;
    const char *name = walk.name;

    list->is_fortran |= shows_fortran(&entry, name);
    /* The linker lists hidden functions under a file with no name. */
    if (GELF_ST_TYPE(entry.st_info) == STT_FILE)
      file_scope = *name ? ++list->n_scopes : 0;
    if (!names_code(sections, &entry, name))
      continue;

    CalorSymbol symbol = {
      .name = name,
      .elf_address = entry.st_value,
      .size = entry.st_size,
      .scope = find_scope(&entry, name, file_scope),
      .binding = GELF_ST_BIND(entry.st_info),
      .type = GELF_ST_TYPE(entry.st_info),
      .is_from_full_table = table->header.sh_type == SHT_SYMTAB,
    };
    g_array_append_val(list->symbols, symbol);
  }
}

void calor_symbol_list_add_file(CalorSymbolList *list, CalorElfFile *file)
{
  g_autoptr(CalorSections) sections = calor_sections_new(file);

  g_ptr_array_add(list->texts, g_bytes_ref(calor_elf_file_bytes(file)));
  for (gsize i = 0; i < sections->n_items; i++) {
    const CalorSection *section = &sections->items[i];

    if (section->header.sh_type == SHT_SYMTAB || section->header.sh_type == SHT_DYNSYM)
      add_table(list, sections, section);
  }
}

static int compare_addresses(gconstpointer first, gconstpointer second)
{
  const CalorSymbol *a = first, *b = second;

  return (a->elf_address > b->elf_address) - (a->elf_address < b->elf_address);
}

/* The kernel's list is long, and in order unless it has modules. */
static void sort_by_address(GArray *symbols)
{
  const CalorSymbol *items = (const CalorSymbol *)symbols->data;
  guint n_sorted = 1;

  while (n_sorted < symbols->len && items[n_sorted - 1].elf_address <= items[n_sorted].elf_address)
    n_sorted++;
  if (n_sorted < symbols->len)
    g_array_sort(symbols, compare_addresses);
}

/* A line is "ADDRESS TYPE NAME", and then a tab and the module if there is one. */
static void add_kernel_line(CalorSymbolList *list, char *line)
{
  char *rest = NULL;
  guint64 address = g_ascii_strtoull(line, &rest, 16);

  if (address == 0 || strnlen(rest, 4) < 4 || !strchr("tTwW", rest[1]))
    return;

  char *name = rest + 3;
  name[strcspn(name, "\t")] = '\0';
  gboolean is_local = g_ascii_islower(rest[1]);
  CalorSymbol symbol = {
    .name = name,
    .elf_address = address,
    .size = MAX_KERNEL_FUNCTION_SIZE,
    .scope = is_local && !strchr(name, '.') ? ++list->n_scopes : 0,
    .binding = is_local ? STB_LOCAL : STB_GLOBAL,
    .type = STT_FUNC,
  };
  g_array_append_val(list->symbols, symbol);
}

gboolean calor_symbol_list_add_kernel(CalorSymbolList *list, char *text)
{
  g_ptr_array_add(list->texts, g_bytes_new_take(text, strlen(text)));
  for (char *line; (line = strsep(&text, "\n"));)
    add_kernel_line(list, line);
  sort_by_address(list->symbols);

  CalorSymbol *symbols = (CalorSymbol *)list->symbols->data;
  for (guint i = list->symbols->len; i > 1; i--) {
    guint64 distance = symbols[i - 1].elf_address - symbols[i - 2].elf_address;
    symbols[i - 2].size = distance ? MIN(distance, symbols[i - 2].size) : symbols[i - 1].size;
  }
  return list->symbols->len > 0;
}

/* Lower is better. Each term outweighs those after it. */
static guint64 rank_alias(const CalorSymbol *symbol)
{
  gsize length = strcspn(symbol->name, "@");
  gboolean is_old_version = symbol->name[length] == '@' && symbol->name[length + 1] != '@';
  const gsize terms[] = {
    symbol->type == STT_NOTYPE,  symbol->binding == STB_LOCAL,
    strspn(symbol->name, "_"),   is_old_version,
    symbol->binding == STB_WEAK, length,
    !symbol->is_from_full_table,
  };
  guint64 rank = 0;

  for (gsize i = 0; i < G_N_ELEMENTS(terms); i++)
    rank = rank << 8 | MIN(terms[i], G_MAXUINT8);
  return rank;
}

static CalorSymbol merge_aliases(CalorSymbolList *list, const CalorSymbol *aliases, guint count)
{
  CalorSymbol best = aliases[0];

  for (guint i = 1; i < count; i++)
    if (rank_alias(&aliases[i]) < rank_alias(&best))
      best = aliases[i];

  for (guint i = 0; i < count; i++) {
    best.size = MAX(best.size, aliases[i].size);
    if (best.binding != STB_LOCAL && aliases[i].name[0] == '_' && aliases[i].name[1] != 'Z'
        && aliases[i].name != best.name)
      g_hash_table_insert(list->public_aliases, (char *)aliases[i].name, (char *)best.name);
  }
  return best;
}

void calor_symbol_list_index(CalorSymbolList *list)
{
  sort_by_address(list->symbols);

  CalorSymbol *symbols = (CalorSymbol *)list->symbols->data;
  guint count = list->symbols->len, n_kept = 0;
  for (guint first = 0, next = 0; first < count; first = next, n_kept++) {
    guint64 start = symbols[first].elf_address;

    while (next < count && symbols[next].elf_address == start)
      next++;
    symbols[n_kept] = merge_aliases(list, symbols + first, next - first);
    if (symbols[n_kept].size > 0)
      calor_range_map_add(list->sized, start, start + symbols[n_kept].size, n_kept);
    else
      calor_range_map_add(list->unsized, start,
                          next < count ? symbols[next].elf_address : G_MAXUINT64, n_kept);
  }
  g_array_set_size(list->symbols, n_kept);
  calor_range_map_flatten(list->sized);
}

CalorSymbolList *calor_symbol_list_new_indexed(CalorElfFile *file)
{
  CalorSymbolList *list = calor_symbol_list_new();

  calor_symbol_list_add_file(list, file);
  calor_symbol_list_index(list);
  return list;
}

static const CalorSymbol *find_in(const CalorSymbolList *list, const GArray *map,
                                  guint64 elf_address, CalorRange *bounds)
{
  const CalorRange *range = calor_range_map_narrow(map, elf_address, bounds);

  return range ? &g_array_index(list->symbols, CalorSymbol, range->value) : NULL;
}

const CalorSymbol *calor_symbol_list_find(const CalorSymbolList *list, guint64 elf_address,
                                          CalorRange *bounds)
{
  return find_in(list, list->sized, elf_address, bounds);
}

const CalorSymbol *calor_symbol_list_find_unsized(const CalorSymbolList *list, guint64 elf_address,
                                                  CalorRange *bounds)
{
  return find_in(list, list->unsized, elf_address, bounds);
}

const char *calor_symbol_list_name_at(const CalorSymbolList *list, guint64 elf_address)
{
  const CalorSymbol *symbol = calor_symbol_list_find(list, elf_address, &(CalorRange){ 0 });

  return symbol ? symbol->name : "";
}

GHashTable *calor_symbol_list_find_outlined(const CalorSymbolList *list)
{
  GHashTable *addresses = g_hash_table_new(NULL, NULL);

  for (guint i = 0; i < list->symbols->len; i++) {
    const CalorSymbol *symbol = &g_array_index(list->symbols, CalorSymbol, i);
    if (calor_symbol_outline(symbol->name) != CALOR_OUTLINE_NONE)
      g_hash_table_add(addresses, GSIZE_TO_POINTER(symbol->elf_address));
  }
  return addresses;
}

gboolean calor_symbol_list_is_fortran(const CalorSymbolList *list)
{
  return list->is_fortran;
}

const char *calor_symbol_list_find_public_alias(const CalorSymbolList *list, const char *name)
{
  return g_hash_table_lookup(list->public_aliases, name);
}

static guint32 *chain_of(const CalorSymbolList *list, const char *stripped_name)
{
  return &list->chain_starts[g_str_hash(stripped_name) % list->symbols->len];
}

static void chain_namesakes(CalorSymbolList *list)
{
  list->chain_starts = g_new0(guint32, list->symbols->len);
  list->chain_links = g_new(guint32, list->symbols->len);
  for (guint i = 0; i < list->symbols->len; i++) {
    g_autofree char *name = calor_symbol_strip(g_array_index(list->symbols, CalorSymbol, i).name);
    guint32 *start = chain_of(list, name);

    list->chain_links[i] = *start;
    *start = i + 1;
  }
}

/* Chaining the kernel's symbols takes as long as several scans, and a short run asks for few. */
static GPtrArray *find_namesakes(CalorSymbolList *list, const char *name)
{
  const guint max_scans = 3;
  GPtrArray *found = g_ptr_array_new();

  if (!list->chain_starts && list->symbols->len > 0 && ++list->n_scans > max_scans)
    chain_namesakes(list);
  for (guint32 next = list->chain_starts ? *chain_of(list, name) : list->symbols->len; next > 0;
       next = list->chain_starts ? list->chain_links[next - 1] : next - 1) {
    CalorSymbol *symbol = &g_array_index(list->symbols, CalorSymbol, next - 1);
    g_autofree char *own = strstr(symbol->name, name) ? calor_symbol_strip(symbol->name) : NULL;

    if (g_strcmp0(own, name) == 0)
      g_ptr_array_add(found, symbol);
  }
  return found;
}

guint64 calor_symbol_list_discriminate(CalorSymbolList *list, const CalorSymbol *symbol)
{
  if (symbol->scope == 0)
    return 0;

  g_autofree char *name = calor_symbol_strip(symbol->name);
  g_autoptr(GPtrArray) group = find_namesakes(list, name);
  gboolean has_global = FALSE, has_local_original = FALSE, has_rival = FALSE;
  for (guint i = 0; i < group->len; i++) {
    const CalorSymbol *other = group->pdata[i];
    gboolean is_original = g_str_equal(other->name, name) || other->scope >= FIRST_LTO_SCOPE;

    has_global |= other->scope == 0 && is_original;
    has_local_original |= other->scope == symbol->scope && is_original;
    has_rival |= other->scope != symbol->scope && other->scope != 0;
  }

  /* The clones and cold parts of a global function are local symbols. */
  if (has_global)
    return has_local_original ? symbol->scope : 0;
  return has_rival ? symbol->scope : 0;
}
