/* Gives a result's modules, source files and functions the ids that they have in earlier results.
 */
#include "code/code-map.h"
#include "line-map.h"
#include "system-code.h"

#define NAMELESS_PREFIX "func@0x"

static void add_member(CalorEntity *entity, const char *function_name)
{
  if (g_str_has_prefix(function_name, NAMELESS_PREFIX))
    return;
  if (entity->members == NULL)
    entity->members = g_ptr_array_new();
  g_ptr_array_add(entity->members, (gpointer)function_name);
}

static guint n_functions(const CalorImage *image)
{
  return image->symbols != NULL ? image->symbols->functions->len : 0;
}

static const CalorFunctionInfo *stored_function(const CalorImage *image, guint32 function)
{
  return &g_array_index(image->symbols->functions, CalorFunctionInfo, function);
}

static char *module_name(gconstpointer entity)
{
  return g_strdup(((const CalorModule *)entity)->name);
}

static char *module_build(gconstpointer entity)
{
  const char *key = ((const CalorModule *)entity)->key;
  return key[0] != '\0' ? g_strdup(key) : NULL;
}

static char *module_stem(gconstpointer entity)
{
  const char *name = ((const CalorModule *)entity)->name;
  return strstr(name, ".so") != NULL ? g_strndup(name, strstr(name, ".so") - name) : NULL;
}

static char *module_role(gconstpointer entity)
{
  return ((const CalorModule *)entity)->is_program ? g_strdup("program") : NULL;
}

static const CalorMatchRule module_rules[] = {
  { CALOR_MATCH_UNIQUE, module_name }, { CALOR_MATCH_UNIQUE, module_build },
  { CALOR_MATCH_UNIQUE, module_stem }, { CALOR_MATCH_UNIQUE, module_role },
  { CALOR_MATCH_BY_MEMBERS },          { CALOR_MATCH_END },
};

/* Every package of Python has an __init__.py, so that keeps its folder. What is built into Node.js
 * has no file. */
static const char *name_of_image(const CalorImage *image)
{
  const char *path = image->info.path, *name = calor_base_name(path);
  if (path[0] == '\0')
    return "[Anonymous]";
  if (image->info.kind == CALOR_MODULE_SCRIPT && g_str_has_prefix(path, "node:"))
    return path;
  if (name == path || !g_str_equal(name, "__init__.py"))
    return name;
  const char *slash = g_strrstr_len(path, name - 1 - path, "/");
  return slash != NULL ? slash + 1 : path;
}

static void match_modules(CalorProfile *profile, const CalorSide *side)
{
  const char *program = side->info.manifest->command[0];
  g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) modules = g_ptr_array_new();
  for (guint i = 0; i < side->images->len; i++) {
    CalorImage *image = side->images->pdata[i];
    const char *name = name_of_image(image);
    image->module = g_hash_table_lookup(by_name, name);
    if (image->module == NULL) {
      image->module = calor_profile_alloc(profile, 1, sizeof(CalorModule));
      *image->module = (CalorModule){
        .name = name,
        .path = image->info.path,
        .key = image->info.key,
        .is_system = calor_is_system_module(&image->info),
        .is_program = program != NULL && g_str_equal(name, calor_base_name(program)),
      };
      g_hash_table_insert(by_name, (gpointer)name, image->module);
      g_ptr_array_add(modules, image->module);
    }
    for (guint32 f = 1; profile->n_results > 1 && f < n_functions(image); f++)
      add_member(&image->module->entity, stored_function(image, f)->name);
  }
  calor_match(profile->modules, modules, module_rules);
}

static char *file_path(gconstpointer entity)
{
  const CalorSourceFile *file = entity;
  return file->entity.id != CALOR_NO_SOURCE ? g_strdup(file->info.path) : NULL;
}

static char *file_name_and_content(gconstpointer entity)
{
  const CalorSourceFile *file = entity;
  return file->info.hash[0] != '\0' ? g_strconcat(file->name, "/", file->info.hash, NULL) : NULL;
}

static char *file_folder_and_name(gconstpointer entity)
{
  const CalorSourceFile *file = entity;
  g_autofree char *folder = g_path_get_dirname(file->info.path);
  return g_strconcat(calor_base_name(folder), "/", file->name, NULL);
}

static char *file_name(gconstpointer entity)
{
  return g_strdup(((const CalorSourceFile *)entity)->name);
}

static const CalorMatchRule file_rules[] = {
  { CALOR_MATCH_IN_ORDER, file_path },
  { CALOR_MATCH_UNIQUE, file_name_and_content },
  { CALOR_MATCH_UNIQUE, file_folder_and_name },
  { CALOR_MATCH_UNIQUE, file_name },
  { CALOR_MATCH_BY_MEMBERS },
  { CALOR_MATCH_END },
};

/* Modules share a file, unless they were built from different texts of it. */
static CalorSourceFile *find_or_add_file(CalorProfile *profile, guint result, GHashTable *by_path,
                                         GPtrArray *files, const CalorSourceFileInfo *info)
{
  CalorSourceFile *file = g_hash_table_lookup(by_path, info->path);
  if (file != NULL && file->info.hash[0] == '\0')
    file->info = *info;
  if (file != NULL && (info->hash[0] == '\0' || g_str_equal(info->hash, file->info.hash)))
    return file;
  file = calor_profile_alloc(profile, 1, sizeof *file);
  *file = (CalorSourceFile){ .info = *info, .name = calor_base_name(info->path), .result = result };
  g_hash_table_insert(by_path, (gpointer)info->path, file);
  g_ptr_array_add(files, file);
  return file;
}

/* `uses` holds the entities of all images, in the order of their tables and without entry 0. */
static guint32 *take_ids(CalorProfile *profile, GPtrArray *uses, guint *next, guint n_entries)
{
  guint32 *ids = calor_profile_alloc(profile, n_entries, sizeof(guint32));
  for (guint i = 1; i < n_entries; i++)
    ids[i] = ((CalorEntity *)uses->pdata[(*next)++])->id;
  return ids;
}

static void match_files(CalorProfile *profile, const CalorSide *side)
{
  g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) files = g_ptr_array_new();
  g_autoptr(GPtrArray) uses = g_ptr_array_new();
  for (guint i = 0; i < side->images->len; i++) {
    const CalorImage *image = side->images->pdata[i];
    guint first_use = uses->len;
    for (guint32 f = 1; image->symbols != NULL && f < image->symbols->files->len; f++) {
      const CalorSourceFileInfo *info =
          &g_array_index(image->symbols->files, CalorSourceFileInfo, f);
      g_ptr_array_add(uses, find_or_add_file(profile, image->result, by_path, files, info));
    }
    for (guint32 f = 1; profile->n_results > 1 && f < n_functions(image); f++) {
      const CalorFunctionInfo *function = stored_function(image, f);
      if (function->file != 0)
        add_member(uses->pdata[first_use + function->file - 1], function->name);
    }
  }
  calor_match(profile->files, files, file_rules);
  for (guint i = 0; i < files->len; i++)
    calor_line_map_align(profile, files->pdata[i]);
  for (guint i = 0, next = 0; i < side->images->len; i++) {
    CalorImage *image = side->images->pdata[i];
    if (image->symbols != NULL)
      image->files = take_ids(profile, uses, &next, image->symbols->files->len);
  }
}

/* An address tells functions apart within one build only. */
static char *function_identity(gconstpointer entity)
{
  const CalorFunctionEntity *function = entity;
  const CalorFunctionInfo *stored = function->stored;
  gboolean by_address = stored->discriminator != 0 || function->is_nameless;
  return g_strdup_printf("%u %u %u %s %lx %s\n%s", function->info.module, function->info.file,
                         function->line, by_address ? function->entity.build : "",
                         stored->discriminator, stored->name, stored->full_name);
}

/* It holds even when the source was edited between two runs of the build. */
static char *function_in_build(gconstpointer entity)
{
  const CalorFunctionEntity *function = entity;
  const CalorFunctionInfo *stored = function->stored;
  return g_strdup_printf("%s %u %u %lx %s\n%s", function->entity.build, function->info.file,
                         stored->line, stored->discriminator, stored->name, stored->full_name);
}

static char *name_key(const CalorFunctionEntity *function, const char *name, gboolean with_module,
                      gboolean with_file)
{
  if (function->is_nameless)
    return NULL;
  return g_strdup_printf("%u %u %s", with_module ? function->info.module : 0,
                         with_file ? function->info.file : 0, name);
}

static char *signature_in_file(gconstpointer entity)
{
  return name_key(entity, ((const CalorFunctionEntity *)entity)->info.full_name, TRUE, TRUE);
}

static char *signature_in_module(gconstpointer entity)
{
  return name_key(entity, ((const CalorFunctionEntity *)entity)->info.full_name, TRUE, FALSE);
}

static char *name_in_file(gconstpointer entity)
{
  return name_key(entity, ((const CalorFunctionEntity *)entity)->info.name, TRUE, TRUE);
}

static char *name_in_module(gconstpointer entity)
{
  return name_key(entity, ((const CalorFunctionEntity *)entity)->info.name, TRUE, FALSE);
}

static char *signature_anywhere(gconstpointer entity)
{
  return name_key(entity, ((const CalorFunctionEntity *)entity)->info.full_name, FALSE, TRUE);
}

static char *code_shape(gconstpointer entity)
{
  const CalorFunctionEntity *function = entity;
  if (!function->is_nameless || function->routine == NULL)
    return NULL;
  g_autofree guint32 *blocks = NULL;
  g_autoptr(GArray) decoded =
      calor_routine_decode(function->image, function->routine, FALSE, &blocks);
  return decoded != NULL
             ? g_strdup_printf("%u %lx", function->info.module, calor_code_shape(decoded))
             : NULL;
}

static const CalorMatchRule function_rules[] = {
  { CALOR_MATCH_UNIQUE, function_in_build },
  { CALOR_MATCH_UNIQUE, function_identity },
  { CALOR_MATCH_UNIQUE, signature_in_file },
  { CALOR_MATCH_UNIQUE, signature_in_module },
  { CALOR_MATCH_UNIQUE, name_in_file },
  { CALOR_MATCH_UNIQUE, name_in_module },
  { CALOR_MATCH_UNIQUE, signature_anywhere },
  { CALOR_MATCH_UNIQUE, code_shape },
  { CALOR_MATCH_END },
};

static CalorFunctionEntity describe_function(CalorProfile *profile, const CalorImage *image,
                                             const CalorFunctionInfo *stored)
{
  guint32 file = image->files[stored->file];
  return (CalorFunctionEntity){
    .entity.build = image->info.key,
    .info = { stored->name, stored->full_name, image->module->entity.id, file,
              .is_system = image->module->is_system },
    .line = file != 0 && stored->line != 0
                ? calor_line_intern(profile, image->result, file, stored->line, 0)
                : 0,
    .is_nameless = g_str_has_prefix(stored->name, NAMELESS_PREFIX),
    .image = image,
    .stored = stored,
  };
}

/* A function starts with its largest routine; the others are its clones and cold parts. */
static void find_starts(CalorProfile *profile, const CalorImage *image, CalorFunctionEntity **uses)
{
  for (guint i = 0; i < image->symbols->routines->len; i++) {
    const CalorRoutine *routine = &g_array_index(image->symbols->routines, CalorRoutine, i);
    CalorFunctionEntity *function = uses[routine->function - 1];
    if (function->routine != NULL && function->routine->size >= routine->size)
      continue;
    function->image = image;
    function->routine = routine;
    function->info.elf_address = routine->elf_address;
    function->start_text = calor_profile_printf(profile, "0x%lx", routine->elf_address);
  }
}

static void match_functions(CalorProfile *profile, const CalorSide *side)
{
  g_autoptr(GHashTable) by_identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) functions = g_ptr_array_new();
  g_autoptr(GPtrArray) uses = g_ptr_array_new();
  for (guint i = 0; i < side->images->len; i++) {
    const CalorImage *image = side->images->pdata[i];
    guint first_use = uses->len;
    CalorFunctionEntity *own = calor_profile_alloc(profile, n_functions(image), sizeof *own);
    for (guint32 f = 1; f < n_functions(image); f++) {
      own[f] = describe_function(profile, image, stored_function(image, f));
      g_autofree char *identity = function_identity(&own[f]);
      CalorFunctionEntity *twin = g_hash_table_lookup(by_identity, identity);
      g_ptr_array_add(uses, twin != NULL ? twin : &own[f]);
      if (twin == NULL) {
        g_hash_table_insert(by_identity, g_steal_pointer(&identity), &own[f]);
        g_ptr_array_add(functions, &own[f]);
      }
    }
    if (uses->len > first_use)
      find_starts(profile, image, (CalorFunctionEntity **)uses->pdata + first_use);
  }
  calor_match(profile->functions, functions, function_rules);
  for (guint i = 0, next = 0; i < side->images->len; i++) {
    CalorImage *image = side->images->pdata[i];
    image->functions = take_ids(profile, uses, &next, n_functions(image));
  }
}

void calor_match_code(CalorProfile *profile, guint result)
{
  match_modules(profile, &profile->sides[result]);
  match_files(profile, &profile->sides[result]);
  match_functions(profile, &profile->sides[result]);
}
