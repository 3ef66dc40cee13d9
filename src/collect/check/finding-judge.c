/* Tells the program's problems from what an engine reports only because it is blind to how a
 * runtime or a header orders things. */
#include "check-image.h"
#include "elf-sections.h"
#include "recorder/recorder-private.h"

/* The first frame that is not the engine's; nor the wrappers', if `skips_wrappers`. */
static CalorCodeOwner find_actor(CalorCheckCode *code, const CalorSpot *spot,
                                 gboolean skips_wrappers)
{
  for (guint i = 0; i < spot->frames->len; i++) {
    CalorCodeOwner owner = calor_check_code_owner(code, calor_spot_frame(spot, i));
    if (owner != CALOR_CODE_ENGINE && !(skips_wrappers && owner == CALOR_CODE_WRAPPER))
      return owner;
  }
  return CALOR_CODE_PROGRAM;
}

static gboolean passes_through(CalorCheckCode *code, const CalorSpot *spot, CalorCodeOwner owner,
                               const char *pattern)
{
  for (guint i = 0; i < spot->frames->len; i++) {
    const CalorUnwoundFrame *frame = calor_spot_frame(spot, i);
    if (calor_check_code_owner(code, frame) == owner
        && g_regex_match_simple(pattern, calor_check_code_symbol(code, frame), G_REGEX_RAW, 0))
      return TRUE;
  }
  return FALSE;
}

/* A runtime hands its blocks from thread to thread by itself, as for the data of tasks. */
static gboolean is_runtime_block(CalorCheckCode *code, const CalorFinding *finding)
{
  const CalorSpot *allocation = calor_finding_find_spot(finding, CALOR_ROLE_ALLOCATION);

  return allocation && find_actor(code, allocation, TRUE) == CALOR_CODE_RUNTIME
         && !passes_through(code, allocation, CALOR_CODE_RUNTIME,
                            "^(omp|GOMP|__kmpc)_(aligned_)?(c|re)?alloc");
}

static gboolean holds_address(CalorElfFile *file, guint64 elf_address)
{
  g_autoptr(CalorSections) sections = calor_sections_new(file);

  for (gsize i = 0; i < sections->n_items; i++) {
    const GElf_Shdr *header = &sections->items[i].header;
    if (header->sh_flags & SHF_ALLOC && elf_address - header->sh_addr < header->sh_size)
      return TRUE;
  }
  return FALSE;
}

/* Such as std::cout and its locale, which threads may share. The program may have a copy. */
static gboolean is_library_variable(CalorCheckImage *image, const CalorFinding *finding)
{
  guint64 address = 0;
  CalorModule *module = calor_check_image_find_data(image, finding->address, &address);

  if (!module)
    return FALSE;
  if (calor_check_code_module_owner(image->context->code, module) != CALOR_CODE_PROGRAM)
    return holds_address(module->file, address);

  g_autofree char *name =
      calor_module_cache_variable(image->context->recorder->options.modules, module, address);
  return name && (g_str_has_prefix(name, "std::") || g_str_has_prefix(name, "guard variable for "));
}

/* Those of the leaf, and those that its callers pass on to it. */
static CalorCodeTraits study_access(CalorCheckCode *code, const CalorSpot *access)
{
  CalorCodeTraits traits = 0, inherited = CALOR_CODE_IN_FUTURE | CALOR_CODE_DROPS_REFERENCE;

  for (guint i = 0; i < access->frames->len; i++) {
    CalorCodeTraits own = calor_check_code_traits(code, calor_spot_frame(access, i));
    traits |= i == 0 ? own : own & inherited;
    if (!(own & CALOR_CODE_IN_HEADER))
      inherited &= ~CALOR_CODE_IN_FUTURE;
  }
  return traits;
}

static gboolean is_access(const CalorSpot *spot)
{
  return spot->role == CALOR_ROLE_READ || spot->role == CALOR_ROLE_WRITE;
}

static gboolean is_ordered_by_atomics(CalorCheckCode *code, CalorFinding *finding)
{
  CalorCodeTraits of_any = 0, of_all = ~0U;

  for (guint i = 0; i < finding->spots->len; i++) {
    if (is_access(finding->spots->pdata[i])) {
      CalorCodeTraits traits = study_access(code, finding->spots->pdata[i]);
      of_any |= traits;
      of_all &= traits;
    }
  }
  finding->flags |= (of_any & CALOR_CODE_IS_ATOMIC ? CALOR_PROBLEM_IS_ATOMIC : 0)
                    | (of_any & CALOR_CODE_NEAR_ATOMICS ? CALOR_PROBLEM_NEAR_ATOMICS : 0);
  return of_all & CALOR_CODE_IS_ATOMIC
         || of_any & (CALOR_CODE_DROPS_REFERENCE | CALOR_CODE_IN_FUTURE);
}

static gboolean judge_race(CalorCheckImage *image, CalorFinding *finding)
{
  CalorCheckCode *code = image->context->code;
  gboolean has_own_access = FALSE;

  for (guint i = 0; i < finding->spots->len; i++) {
    if (!is_access(finding->spots->pdata[i]))
      continue;

    CalorCodeOwner actor = find_actor(code, finding->spots->pdata[i], FALSE);
    if (actor == CALOR_CODE_WRAPPER || actor == CALOR_CODE_RUNTIME)
      return FALSE;
    has_own_access |= actor == CALOR_CODE_PROGRAM || actor == CALOR_CODE_LIBRARY;
  }
  return has_own_access && !is_runtime_block(code, finding) && !is_library_variable(image, finding)
         && !(image->xml && is_ordered_by_atomics(code, finding));
}

/* Helgrind takes an attempt for a wait, and so std::scoped_lock for a danger. */
static gboolean judge_call(CalorCheckCode *code, const CalorSpot *call)
{
  CalorCodeOwner actor = find_actor(code, call, TRUE);

  return actor != CALOR_CODE_RUNTIME && actor != CALOR_CODE_SERVICE
         && !(call->role == CALOR_ROLE_LOCK_TAKEN
              && passes_through(code, call, CALOR_CODE_WRAPPER, "_try|_test_"));
}

gboolean calor_finding_judge(CalorCheckImage *image, CalorFinding *finding)
{
  if (finding->type == CALOR_PROBLEM_DEADLOCK)
    return TRUE;
  if (calor_check_is_launcher(image->name))
    return FALSE;
  if (finding->type == CALOR_PROBLEM_RACE)
    return image->context->level > 1 && judge_race(image, finding);

  for (guint i = 0; i < finding->spots->len; i++) {
    const CalorSpot *spot = finding->spots->pdata[i];
    if (calor_location_role_is_part(spot->role) && !judge_call(image->context->code, spot))
      return FALSE;
  }
  return TRUE;
}

gboolean calor_check_is_launcher(const char *name)
{
  return g_regex_match_simple("^(mpi(run|exec)([._-].*)?|orterun|orted|prterun|prted?|srun|hydra_("
                              "pmi_proxy|bstrap_proxy|nameserver|persist))$",
                              name, G_REGEX_RAW, 0);
}
