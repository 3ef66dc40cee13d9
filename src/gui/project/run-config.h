/* What to run and how, as the user typed it: a text for each key. The keys are "analysis", the
 * names in the table of options, and "knob." followed by the name of a knob. */
#pragma once

#include "analysis-type.h"
#include "manifest.h"

typedef enum {
  CALOR_OPTION_KNOB, /* as its knob's type says */
  CALOR_OPTION_PROGRAM,
  CALOR_OPTION_WORDS,
  CALOR_OPTION_VARIABLES,
  CALOR_OPTION_FOLDER,
  CALOR_OPTION_FOLDERS,
} CalorOptionKind;

/* An advanced option is named as on the command line. Texts are marked for translation. */
typedef struct {
  CalorKnob knob;
  CalorOptionKind kind;
  gboolean is_advanced;
  const char *placeholder;
} CalorRunOption;

const CalorRunOption *calor_run_options(guint *n_options);
char *calor_knob_key(const CalorKnob *knob);

typedef struct CalorRunConfig CalorRunConfig;

CalorRunConfig *calor_run_config_new(void);
CalorRunConfig *calor_run_config_copy(const CalorRunConfig *config);
/* The program, its folder and the knobs. A manifest is untrusted: show this before running it. */
void calor_run_config_set_from_manifest(CalorRunConfig *config, const CalorManifest *manifest);
void calor_run_config_free(CalorRunConfig *config);

/* Empty when the key has its default. */
const char *calor_run_config_get(const CalorRunConfig *config, const char *key);
void calor_run_config_set(CalorRunConfig *config, const char *key, const char *text);
/* NULL when it names one that this release does not have. */
const CalorAnalysisType *calor_run_config_analysis(const CalorRunConfig *config);

/* The [Run] group of a key file. Writing leaves other keys and comments as they are. */
CalorRunConfig *calor_run_config_read(GKeyFile *file, GError **error);
void calor_run_config_write(const CalorRunConfig *config, GKeyFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorRunConfig, calor_run_config_free)
