/* What a parallel job's launcher has told this collector, or the processes that it profiles. */
#pragma once

#include "rank.h"

/* The same text in all ranks of this launch, and another in any other; empty when there is none. */
char *calor_launcher_job_id(void);
char *calor_launcher_job_id_of(guint32 pid);
/* For a rank that ends without starting its program. MPICH's launcher would leave the other ranks
 * waiting in MPI_Init for ever, and so is told to end the job. Others do that by themselves. */
void calor_launcher_abort(int status);
/* By the variables that the process started with. */
CalorRank calor_launcher_rank_of(guint32 pid);
