/* The rows of -source-object: a function's lines or instructions, from its listing in each
 * result. */
#pragma once

#include "code/listing.h"
#include "report.h"

typedef enum {
  CALOR_LISTING_LINES,
  CALOR_LISTING_INSTRUCTIONS,
  CALOR_LISTING_BLOCKS,
} CalorListingView;

/* The fields of values come from `model`, which has to outlive the sheet. */
CalorTable *calor_listing_sheet_new(CalorListingView view, const CalorListing *model,
                                    guint n_results, gboolean has_several_functions);

/* `listings` has one for each result. */
void calor_listing_sheet_add(CalorReport *report, CalorListingView view,
                             CalorListing *const *listings);
