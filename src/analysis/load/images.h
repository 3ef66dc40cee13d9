/* The stored builds of a result's modules, with their symbols. */
#pragma once

#include "profile-private.h"

/* Gives images to the stream's frames from `first_frame` on, whose symbols are in that directory.
 * Only modules that have frames get one.
 * `unnamed`, or NULL, keeps the frames whose symbols a killed rank did not store, for later ranks
 * to supply. */
void calor_images_add(CalorProfile *profile, guint result, const CalorStream *stream,
                      guint32 first_frame, const CalorJobMember *member, GArray *unnamed);
/* The images by the stream's module, once they have been added. */
CalorImage **calor_images_of(CalorProfile *profile, guint result, const CalorStream *stream);
/* After the last result. */
void calor_images_number_builds(CalorProfile *profile);

/* The image of the file that a named frame is in, with the index of its function there. NULL for a
 * frame with no file. */
const CalorImage *calor_script_image(const CalorProfile *profile, guint result,
                                     const CalorFrame *frame, guint32 *function);
