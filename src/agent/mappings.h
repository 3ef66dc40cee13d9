/* Tells the collector which code the loader has mapped, in order with the samples. */
#pragma once

/* Sends what has changed since the last call. It takes the loader's lock: not for the handler. */
void calor_mappings_update(void);

/* Around a fork. A child would find the loader locked for good if an update were under way. */
void calor_mappings_before_fork(void);
void calor_mappings_after_fork(void);
/* In the child. */
void calor_mappings_restart(void);
