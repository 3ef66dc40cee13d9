/* The limits of a shell or a batch job, which are meant for the target, hold for Calor too. */
#pragma once

/* Before any thread is started. It changes nothing that the target inherits. */
void calor_adapt_to_resource_limits(void);
