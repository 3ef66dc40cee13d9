/* What to run and how, as the user typed it: a text for each key. The keys are "where", "what",
 * "analysis", the names in the table of options, and "knob." followed by the name of a knob. */
#pragma once

#include "analysis-type.h"
#include "manifest.h"

typedef enum {
  CALOR_WHERE_LOCAL,
  CALOR_WHERE_SSH,
  CALOR_WHERE_BATCH,
  CALOR_N_WHERES
} CalorWhere;

typedef enum {
  CALOR_WHAT_LAUNCH,
  CALOR_WHAT_ATTACH,
  CALOR_WHAT_SYSTEM,
  CALOR_N_WHATS
} CalorWhat;

typedef enum {
  CALOR_OPTION_KNOB, /* as its knob's type says */
  CALOR_OPTION_TEXT,
  CALOR_OPTION_PROGRAM,
  CALOR_OPTION_FOLDER,
  CALOR_OPTION_FOLDERS,
  CALOR_OPTION_HOST,
  CALOR_OPTION_HOST_FOLDER, /* never on this machine */
  CALOR_OPTION_PROCESS,
  CALOR_OPTION_SCRIPT,
  CALOR_OPTION_EVENTS,
} CalorOptionKind;

typedef enum {
  CALOR_SECTION_WHAT,
  CALOR_SECTION_WHERE,
  CALOR_SECTION_ADVANCED,
  CALOR_SECTION_SCRIPT, /* beside the script of a batch job */
} CalorOptionSection;

/* Texts are marked for translation. */
typedef struct {
  CalorKnob knob;
  CalorOptionKind kind;
  CalorOptionSection section;
  const char *placeholder;
  guint wheres, whats;              /* a bit for each that it applies to; 0 is all */
  CalorAnalysisFeatures implied_by; /* an analysis with these always does it, or never can */
  gboolean is_flag;                 /* it goes on the command line under its name */
} CalorRunOption;

/* A key may be there twice, for places or targets that word it differently. */
const CalorRunOption *calor_run_options(guint *n_options);
char *calor_knob_key(const CalorKnob *knob);

typedef struct CalorRunConfig CalorRunConfig;

CalorRunConfig *calor_run_config_new(void);
CalorRunConfig *calor_run_config_copy(const CalorRunConfig *config);
/* The target, its folder and the knobs. A manifest is untrusted: show this before running it. */
void calor_run_config_set_from_manifest(CalorRunConfig *config, const CalorManifest *manifest);
void calor_run_config_free(CalorRunConfig *config);

/* Empty when the key has its default. */
const char *calor_run_config_get(const CalorRunConfig *config, const char *key);
void calor_run_config_set(CalorRunConfig *config, const char *key, const char *text);
/* NULL when it names one that this release does not have. */
const CalorAnalysisType *calor_run_config_analysis(const CalorRunConfig *config);
gboolean calor_run_config_is_check(const CalorRunConfig *config);

/* These give the count of their values for a text that this release does not know. */
CalorWhere calor_run_config_where(const CalorRunConfig *config);
CalorWhat calor_run_config_what(const CalorRunConfig *config);
const char *calor_where_name(CalorWhere where);
const char *calor_what_name(CalorWhat what);
gboolean calor_run_config_uses(const CalorRunConfig *config, const CalorRunOption *option);

/* The [Run] group of a key file. Writing leaves other keys and comments as they are. */
CalorRunConfig *calor_run_config_read(GKeyFile *file, GError **error);
/* Those that the group had and this release does not know, as a list for people; or NULL. */
const char *calor_run_config_unknown_keys(const CalorRunConfig *config);
void calor_run_config_write(const CalorRunConfig *config, GKeyFile *file);
/* Takes over what has changed from `before` to `after`, and returns whether anything has. */
gboolean calor_run_config_follow(CalorRunConfig *config, const CalorRunConfig *before,
                                 const CalorRunConfig *after);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorRunConfig, calor_run_config_free)
