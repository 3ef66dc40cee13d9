/* Writes a journal of MPI calls as an OTF2 archive. Only a build with that library has it. */
#pragma once

#include "mpi/mpi-journal.h"

#define CALOR_OTF2_NAME "traces"

/* Of the profile's first result. `dir` must be empty. */
gboolean calor_otf2_write(const CalorProfile *profile, const CalorMpiJournal *journal,
                          const char *description, const char *dir, GError **error);
