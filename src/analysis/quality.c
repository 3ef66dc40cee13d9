#include "quality.h"

#include "sample-sums.h"

#include <glib/gi18n-lib.h>

#define GENERATED "generated"
#define NOTABLE_CUT 0.01
#define NOTABLE_UNSAMPLED 0.1

static const struct {
  const char *name, *explanation;
} cut_reasons[] = {
  { CALOR_CUT_COPY_ENDED, N_("they are deeper than the stack copy") },
  { CALOR_CUT_NO_RULE, N_("it has neither unwind tables nor frame pointers there; build it with "
                          "-fasynchronous-unwind-tables") },
  { CALOR_CUT_BAD_FRAME, N_("its unwind tables lead nowhere, as in assembly or coroutines") },
  { CALOR_CUT_UNKNOWN_CODE, N_("they run into code that belongs to no known file") },
  { GENERATED, N_("that code was generated with no frame pointers; Java keeps them with "
                  "-XX:+PreserveFramePointer") },
  { CALOR_CUT_CALLER_ONLY,
    N_("parallel regions were forked from more places than the agent follows") },
  { CALOR_CUT_CHAIN_ENDED, N_("perf's chain of frame pointers ends there; record with --call-graph "
                              "dwarf, or build with -fno-omit-frame-pointer") },
  { CALOR_CUT_TOO_DEEP, N_("they have more frames than Calor keeps") },
};

static guint32 function_at(const CalorProfile *profile, const CalorRunData *run, guint32 stack)
{
  return calor_site(profile, calor_address(profile, run->stacks[stack].address)->first_site)
      ->function;
}

static gboolean is_generated(const CalorProfile *profile, guint32 address)
{
  const CalorImage *image = calor_address(profile, address)->image;
  return image != NULL && image->info.kind == CALOR_MODULE_ANONYMOUS;
}

/* An index of cut_reasons, or one past them. */
static guint reason_of(const CalorProfile *profile, const CalorRunData *run, guint32 cut)
{
  const CalorStack *stacks = (const CalorStack *)run->stream->stacks->data;
  guint32 root = stacks[cut].parent != 0 ? stacks[cut].parent : cut;
  const char *name = g_array_index(run->stream->frames, CalorFrame, stacks[root].frame).name;
  if (g_strcmp0(name, CALOR_CUT_COPY_ENDED) != 0 && is_generated(profile, run->stacks[cut].address))
    name = GENERATED;
  guint reason = 0;
  while (reason < G_N_ELEMENTS(cut_reasons) && g_strcmp0(name, cut_reasons[reason].name) != 0)
    reason++;
  return reason;
}

typedef struct {
  double cut_s[G_N_ELEMENTS(cut_reasons) + 1];
  double lineless_s;
  gboolean has_lines;
} ModuleTimes;

static void add_samples(CalorQuality *quality, ModuleTimes *modules, const CalorSieve *sieve,
                        const CalorRunData *run, guint32 stack, double cpu_s)
{
  const CalorProfile *profile = sieve->profile;
  quality->sampled_s += cpu_s;
  guint32 cut = run->stacks[stack].cut;
  if (cut != 0) {
    quality->cut_s += cpu_s;
    guint32 module = calor_profile_function(profile, function_at(profile, run, cut))->module;
    modules[module].cut_s[reason_of(profile, run, cut)] += cpu_s;
  }
  const CalorSite *site =
      calor_site(profile, sieve->view->nodes[calor_sieve_leaf(sieve, run, stack)].site);
  const CalorFunction *function = calor_profile_function(profile, site->function);
  quality->generated_s += is_generated(profile, site->address) ? cpu_s : 0;
  if (!function->is_system && !function->is_stand_in && function->file == 0
      && calor_profile_line_file(profile, site->line) == 0)
    modules[function->module].lineless_s += cpu_s;
  modules[function->module].has_lines |= function->file != 0;
}

static void find_culprits(CalorQuality *quality, const CalorProfile *profile,
                          const ModuleTimes *modules)
{
  double most_cut_s = 0;
  for (guint32 module = 1; module < profile->modules->len; module++) {
    for (guint reason = 0; reason <= G_N_ELEMENTS(cut_reasons); reason++) {
      if (modules[module].cut_s[reason] <= most_cut_s)
        continue;
      most_cut_s = modules[module].cut_s[reason];
      quality->cut_module = calor_profile_module_name(profile, module);
      quality->cut_reason = reason < G_N_ELEMENTS(cut_reasons) ? cut_reasons[reason].explanation
                                                               : N_("a newer Calor can say why");
    }
    if (modules[module].lineless_s > quality->lineless_s) {
      quality->lineless_s = modules[module].lineless_s;
      quality->has_some_lines = modules[module].has_lines;
      quality->lineless_module = calor_profile_module_name(profile, module);
    }
  }
}

CalorQuality calor_quality_measure(const CalorSieve *sieve, guint result)
{
  const CalorProfile *profile = sieve->profile;
  CalorQuality quality = { 0 };
  g_autofree ModuleTimes *modules = g_new0(ModuleTimes, profile->modules->len);
  for (guint i = 0; i < profile->sides[result].info.n_runs; i++) {
    const CalorRunData *run = calor_run_data(profile, result, i);
    g_autofree double *stacks_s = calor_sum_stacks(sieve, run);
    CalorRunEvent event;
    for (CalorEventIter iter = { run, CALOR_SERIES_BIT(UNSAMPLED) };
         calor_event_next(&iter, &event);) {
      double cpu_s = calor_sieve_share(sieve, run, &event) * event.amount_ns / 1e9;
      const char *name =
          calor_profile_function(profile, function_at(profile, run, event.stack))->name;
      quality.cpu_s += cpu_s;
      if (g_str_equal(name, CALOR_FRAME_KERNEL))
        quality.kernel_s += cpu_s;
      else
        quality.unsampled_s += cpu_s;
    }
    for (guint32 stack = 0; stack < run->stream->stacks->len; stack++) {
      quality.cpu_s += stacks_s[stack];
      if (stacks_s[stack] > 0)
        add_samples(&quality, modules, sieve, run, stack, stacks_s[stack]);
    }
  }
  find_culprits(&quality, profile, modules);
  return quality;
}

static gboolean needs_hw(const CalorManifest *manifest)
{
  return manifest->attached_pid != 0 || manifest->is_system_wide;
}

char *calor_quality_advise_on_stacks(const CalorQuality *quality, const CalorManifest *manifest)
{
  if (quality->cut_s <= NOTABLE_CUT * quality->sampled_s)
    return NULL;
  gboolean is_copy_short =
      quality->cut_reason == cut_reasons[0].explanation && g_str_equal(manifest->sampler, "hw");
  g_autofree char *finding = g_strdup_printf(
      _("Cut stacks are under [Truncated], and are missing from their callers' totals. Most of "
        "them end in %s: %s."),
      quality->cut_module, _(quality->cut_reason));
  const char *remedy =
      needs_hw(manifest)
          ? _("Raise -knob stack-size.")
          : _("Use -knob sampling-mode=sw for stacks of any depth, or raise stack-size.");
  return g_strjoin(" ", finding, is_copy_short ? remedy : NULL, NULL);
}

char *calor_quality_advise_on_unsampled(const CalorQuality *quality, const CalorManifest *manifest)
{
  if (quality->kernel_s + quality->unsampled_s <= NOTABLE_UNSAMPLED * quality->cpu_s)
    return NULL;
  if (quality->kernel_s > quality->unsampled_s && needs_hw(manifest))
    return g_strdup(_("This user may not sample the kernel, so its time is under [Kernel]. Collect "
                      "as root, or with kernel.perf_event_paranoid at 1 or less."));
  if (quality->kernel_s > quality->unsampled_s)
    return g_strdup(_("This user may not sample the kernel, so its time is under [Kernel]. Use "
                      "-knob sampling-mode=sw to charge it to the functions that called it."));
  if (g_str_equal(manifest->sampler, "sw"))
    return g_strdup(_("This time is under [Unsampled]: threads and processes ended between two "
                      "samples, or could not be entered. Use -knob sampling-mode=hw to see more."));
  return g_strdup(_("This time is under [Unsampled]: threads ended between two samples, or samples "
                    "were lost. See the log, or shorten the sampling-interval."));
}
