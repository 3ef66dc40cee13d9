/* Feeds the model of teams from OMPT's callbacks. */
#pragma once

#include "omp-team.h"
#include "ompt-interface.h"

/* Asks for the callbacks that the analysis needs. */
void calor_ompt_subscribe(OmptSetCallback *set_callback);

/* Adds to the caller's next parallel-begin event. */
void calor_ompt_note_fork(CalorOmpCall call, uintptr_t body);
