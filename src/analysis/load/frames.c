/* Turns each stored frame into sites, through its inlined calls, and classifies each stack. */
#include "activity.h"
#include "code/entry-point.h"
#include "compare/line-map.h"
#include "images.h"
#include "system-code.h"

#define AGENT "[Calor agent]"
#define TRUNCATED "[Truncated]"
#define UNKNOWN "[Unknown]"
/* Compilers stay far below this; a made-up table could square the size of a result. */
#define MAX_INLINE_DEPTH 1024
/* The memory of an inlined call: at an address, and in each stack that has the address. */
#define SITE_COST 64
#define NODE_COST 24

typedef struct {
  CalorProfile *profile;
  CalorInternTable addresses; /* has the ids of the profile's addresses */
  GHashTable *made_modules;   /* name to CalorModule */
  GHashTable *made_functions; /* module and name to id */
} Expander;

static const CalorModule *made_module(Expander *expander, const char *name, gboolean is_stand_in)
{
  CalorModule *module = g_hash_table_lookup(expander->made_modules, name);
  if (module != NULL)
    return module;
  GPtrArray *modules = expander->profile->modules;
  module = calor_profile_alloc(expander->profile, 1, sizeof *module);
  *module = (CalorModule){ { modules->len }, name, name, "", .is_stand_in = is_stand_in };
  g_ptr_array_add(modules, module);
  g_hash_table_insert(expander->made_modules, (gpointer)name, module);
  return module;
}

static char *function_key(const CalorModule *module, const char *name)
{
  return g_strdup_printf("%u %s", module->entity.id, name);
}

/* A function that no symbol table has. */
static guint32 made_function(Expander *expander, const CalorModule *module, const char *name)
{
  g_autofree char *key = function_key(module, name);
  guint32 id = GPOINTER_TO_UINT(g_hash_table_lookup(expander->made_functions, key));
  if (id != 0)
    return id;
  CalorProfile *profile = expander->profile;
  CalorFunctionEntity *function = calor_profile_alloc(profile, 1, sizeof *function);
  id = function->entity.id = profile->functions->len;
  name = g_string_chunk_insert(profile->texts, name);
  function->info = (CalorFunction){ name, name, module->entity.id, .is_system = module->is_system,
                                    .is_stand_in = TRUE };
  g_ptr_array_add(profile->functions, function);
  g_hash_table_insert(expander->made_functions, g_steal_pointer(&key), GUINT_TO_POINTER(id));
  return id;
}

static guint32 stand_in(Expander *expander, const char *name)
{
  return made_function(expander, made_module(expander, name, TRUE), name);
}

static guint32 named_function(Expander *expander, const CalorFrame *frame)
{
  switch (frame->kind) {
  case CALOR_FRAME_CUT:
    return stand_in(expander, TRUNCATED);
  case CALOR_FRAME_SYNTHETIC:
    return stand_in(expander, frame->name);
  case CALOR_FRAME_IMPORTED:
    return made_function(expander, made_module(expander, "[Imported]", FALSE), frame->name);
  default: {
    const char *module = frame->kind == CALOR_FRAME_JIT ? "[JIT]" : "[Interpreted]";
    return made_function(expander, made_module(expander, module, FALSE), frame->name);
  }
  }
}

static void add_site(CalorProfile *profile, const CalorImage *image, guint32 function, guint32 file,
                     guint32 number, gboolean is_inlined)
{
  CalorSite site = {
    function,
    calor_line_intern(profile, image != NULL ? image->result : 0, file, number, function),
    profile->addresses->len,
    is_inlined,
  };
  g_array_append_val(profile->sites, site);
}

static void add_inline_chain(CalorProfile *profile, const CalorAddress *address)
{
  const CalorImage *image = address->image;
  const CalorRoutine *routine = address->routine;
  const CalorLineRow *found = calor_routine_row(
      routine, calor_frame_lookup_address(address->elf_address, address->is_return_address));
  CalorLineRow row = found != NULL ? *found : (CalorLineRow){ 0 };
  const CalorInlineCall *chain[MAX_INLINE_DEPTH];
  guint depth = 0;
  for (guint32 call = row.inline_call; call != 0 && depth < MAX_INLINE_DEPTH;
       call = routine->calls[call - 1].parent)
    chain[depth++] = &routine->calls[call - 1];
  if (depth > 0 && !calor_read_budget_take(&profile->budget, (guint64)depth * SITE_COST))
    depth = 0;

  guint32 function = routine->function;
  for (guint level = depth; level > 0; level--) {
    const CalorInlineCall *call = chain[level - 1];
    add_site(profile, image, image->functions[function], image->files[call->call_file],
             call->call_line, level < depth);
    function = call->function;
  }
  add_site(profile, image, image->functions[function], image->files[row.file], row.line, depth > 0);
}

/* The address is in a routine, or else stands for all of `function`. */
static void add_address(Expander *expander, CalorAddress address, guint32 function)
{
  CalorProfile *profile = expander->profile;
  address.first_site = profile->sites->len;
  if (address.routine != NULL)
    add_inline_chain(profile, &address);
  else
    add_site(profile, NULL, function, 0, 0, FALSE);
  address.n_sites = profile->sites->len - address.first_site;
  g_array_append_val(profile->addresses, address);
}

static guint32 function_address(Expander *expander, guint32 function)
{
  guint32 id = calor_intern(&expander->addresses, 0, function);
  if (id == expander->profile->addresses->len)
    add_address(expander, (CalorAddress){ 0 }, function);
  return id;
}

static guint32 named_address(Expander *expander, guint result, const CalorFrame *frame)
{
  CalorProfile *profile = expander->profile;
  guint32 function = 0;
  const CalorImage *script = calor_script_image(profile, result, frame, &function);
  if (script == NULL)
    return function_address(expander, named_function(expander, frame));
  guint32 id =
      calor_intern(&expander->addresses, (guintptr)script, calor_pack_ids(function, frame->line));
  if (id == profile->addresses->len) {
    CalorAddress address = { .first_site = profile->sites->len, .n_sites = 1 };
    add_site(profile, script, script->functions[function], frame->line != 0 ? script->files[1] : 0,
             frame->line, FALSE);
    g_array_append_val(profile->addresses, address);
  }
  return id;
}

static char *unknown_name(const CalorImage *image)
{
  if (image->info.kind == CALOR_MODULE_ANONYMOUS)
    return g_strdup("[Generated code]");
  return g_strdup_printf("[Unknown in %s]", image->module->name);
}

static guint32 frame_address(Expander *expander, const CalorRunData *run, const CalorFrame *frame)
{
  if (frame->name != NULL)
    return named_address(expander, run->result, frame);
  const CalorImage *image = run->images[frame->module];
  if (image == NULL)
    return function_address(
        expander, made_function(expander, made_module(expander, UNKNOWN, FALSE), UNKNOWN));
  if (calor_is_agent(image->module->name))
    return function_address(expander, made_function(expander, image->module, AGENT));
  guint32 id = calor_intern(&expander->addresses, (guintptr)image | frame->is_return_address,
                            frame->elf_address);
  if (id < expander->profile->addresses->len)
    return id;
  CalorAddress address = { image, NULL, frame->elf_address, frame->is_return_address };
  if (image->symbols != NULL)
    address.routine = calor_symbol_table_routine(
        image->symbols, calor_frame_lookup_address(frame->elf_address, frame->is_return_address));
  g_autofree char *name = address.routine == NULL ? unknown_name(image) : NULL;
  add_address(expander, address, name != NULL ? made_function(expander, image->module, name) : 0);
  return id;
}

/* So that an entry point is one function, whether a stack or only a call names it. */
static void note_runtime_functions(Expander *expander)
{
  const CalorProfile *profile = expander->profile;
  for (guint32 id = 1; id < profile->functions->len; id++) {
    const CalorModule *module = calor_function_module(profile, id);
    if (module->is_system && calor_is_openmp_runtime(module->name))
      g_hash_table_insert(expander->made_functions,
                          function_key(module, calor_profile_function(profile, id)->name),
                          GUINT_TO_POINTER(id));
  }
}

static guint32 lost_entry_point(Expander *expander, guint32 caller_id, guint32 callee_id)
{
  const CalorProfile *profile = expander->profile;
  const CalorAddress *caller = calor_address(profile, caller_id);
  const CalorAddress *callee = calor_address(profile, callee_id);
  if (callee->image == NULL || !callee->image->module->is_system || caller->image == NULL
      || caller->image->module->is_system || !calor_is_openmp_runtime(callee->image->module->name))
    return 0;
  g_autofree char *name = calor_called_entry_point(caller);
  guint32 function = name != NULL ? made_function(expander, callee->image->module, name) : 0;
  return function != 0 && function != calor_site(profile, callee->first_site)->function
             ? function_address(expander, function)
             : 0;
}

static void expand_run(Expander *expander, CalorRunData *run)
{
  const CalorStream *stream = run->stream;
  const CalorFrame *frames = (const CalorFrame *)stream->frames->data;
  const CalorStack *stacks = (const CalorStack *)stream->stacks->data;
  g_autofree guint32 *addresses = g_new0(guint32, stream->frames->len);
  for (guint32 i = 1; i < stream->frames->len; i++)
    addresses[i] = frame_address(expander, run, &frames[i]);

  run->stacks = calor_profile_alloc(expander->profile, stream->stacks->len, sizeof *run->stacks);
  guint64 n_inlined = 0;
  run->stacks[0].address = function_address(expander, stand_in(expander, CALOR_FRAME_UNSAMPLED));
  for (guint32 i = 1; i < stream->stacks->len; i++) {
    const CalorStackInfo *parent = &run->stacks[stacks[i].parent];
    const CalorFrame *frame = &frames[stacks[i].frame];
    gboolean is_cut_root = frame->name != NULL && frame->kind == CALOR_FRAME_CUT;
    gboolean is_outermost = parent->cut != 0 && stacks[stacks[i].parent].parent == 0;
    run->stacks[i] = (CalorStackInfo){ addresses[stacks[i].frame],
                                       is_cut_root || is_outermost ? i : parent->cut };
    run->stacks[i].entry_point =
        lost_entry_point(expander, parent->address, run->stacks[i].address);
    n_inlined += calor_address(expander->profile, run->stacks[i].address)->n_sites - 1;
  }
  calor_read_budget_take(&expander->profile->budget, n_inlined * NODE_COST);
}

void calor_expand_frames(CalorProfile *profile)
{
  g_autoptr(GHashTable) made_modules = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) made_functions =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Expander expander = { profile, { 0 }, made_modules, made_functions };
  note_runtime_functions(&expander);
  for (guint i = 0; i < profile->runs->len; i++)
    expand_run(&expander, &g_array_index(profile->runs, CalorRunData, i));
  calor_intern_table_clear(&expander.addresses);
  calor_classify_stacks(profile);
}
