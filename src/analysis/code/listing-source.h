/* Finds the text of a source file: the result's copy, or else a file on this machine. */
#pragma once

#include "listing.h"
#include "profile-private.h"

/* The result's copy, as a listing has it. NULL with no error when the result has none. */
char *calor_stored_text(const CalorProfile *profile, const CalorSourceFile *file, GError **error);

/* Sets the listing's path, text, origin and notice. */
void calor_listing_load_source(CalorListing *listing, const CalorProfile *profile,
                               const CalorSourceFile *file, const CalorListingRequest *request);
