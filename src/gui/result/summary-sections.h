/* The sections of the summary, as new widgets. One that would be empty is NULL. They copy what
 * they show, and so outlive the summary. */
#pragma once

#include "card.h"
#include "summary/summary.h"

enum {
  CALOR_SECTION_SPACING_PX = 14
};

/* section-pair.c: side by side where they fit */
GtkWidget *calor_section_pair_new(GtkWidget *first, GtkWidget *second);

/* summary-topics.c: all that names a section of its own */
GtkWidget *calor_leading_topics_new(const CalorSummary *summary);
GtkWidget *calor_other_topics_new(const CalorSummary *summary);

/* summary-metrics.c */
GtkWidget *calor_topic_metric_card_new(const CalorSummary *summary, const char *topic);
GtkWidget *calor_metric_section_new(const CalorSummary *summary);
GtkWidget *calor_quality_section_new(const CalorSummary *summary);
GtkWidget *calor_advice_section_new(const CalorSummary *summary);
GtkWidget *calor_collection_section_new(const CalorSummary *summary);
GtkWidget *calor_host_section_new(const CalorSummary *summary);

/* summary-tables.c */
GtkWidget *calor_open_wait_section_new(const CalorSummary *summary);
GtkWidget *calor_ranking_card_new(const CalorSummary *summary, const CalorRanking *ranking);
/* Rankings of no topic are shared out among these three: sync objects, wide tables, and narrow
 * ones. */
GtkWidget *calor_wait_section_new(const CalorSummary *summary);
GtkWidget *calor_ranking_section_new(const CalorSummary *summary);
GtkWidget *calor_hotspot_section_new(const CalorSummary *summary);
GtkWidget *calor_scaling_loss_section_new(const CalorSummary *summary);

/* histogram-chart.c */
GtkWidget *calor_histogram_section_new(const CalorSummary *summary);
GtkWidget *calor_concurrency_section_new(const CalorSummary *summary);
/* distribution-chart.c */
GtkWidget *calor_distribution_card_new(const CalorSummary *summary,
                                       const CalorDistribution *distribution);
/* pipeline-chart.c */
GtkWidget *calor_pipeline_card_new(const CalorSummary *summary);
/* summary-next-steps.c */
GtkWidget *calor_next_step_section_new(const CalorSummary *summary);
/* scaling-chart.c */
GtkWidget *calor_scaling_section_new(const CalorSummary *summary);

static inline const char *calor_summary_result_name(const CalorSummary *summary, guint result)
{
  return calor_profile_result(calor_tree_profile(summary->functions), result)->name;
}
