/* The parsers and the lists of choices that the option table names. */
#pragma once

#include "option-table.h"

#define CALOR_NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define CALOR_LONGEST_TIME_S 1e9

/* values-common.c. The first five store into the option's field, if it has one. */
CalorParser calor_parse_switch, calor_parse_choice, calor_parse_integer, calor_parse_decimal,
    calor_parse_path;
CalorParser calor_parse_idle, calor_parse_result_dir, calor_parse_variable, calor_parse_search_dir,
    calor_parse_source_search_dir, calor_parse_command;

/* With a decimal point in every locale, and within the option's range. */
gboolean calor_read_decimal(const CalorOption *option, const char *text, double *number,
                            GError **error);
/* `setting` is how the user wrote it, without the value. */
void calor_apply_idle_rule(CalorRequest *request, const CalorIdleRule *rule, const char *setting,
                           const char *value);

/* values-collect.c */
CalorParser calor_parse_analysis, calor_parse_collector, calor_parse_knob, calor_parse_duration,
    calor_parse_system;
CalorChoiceAdder calor_add_analyses, calor_add_knobs;

/* The request's, else the first. */
const CalorAnalysisType *calor_request_analysis(const CalorRequest *request);

/* values-import.c */
CalorParser calor_parse_count_unit;

/* values-report.c */
CalorParser calor_parse_report, calor_parse_delimiter, calor_parse_groupings, calor_parse_columns,
    calor_parse_filter, calor_parse_time_filter, calor_parse_frame_filter, calor_parse_rising_order,
    calor_parse_falling_order, calor_parse_source_object, calor_parse_gate, calor_parse_report_knob,
    calor_parse_metric;
CalorChoiceAdder calor_add_reports, calor_add_groupings, calor_add_filter_keys, calor_add_metrics,
    calor_add_gate_metrics;
